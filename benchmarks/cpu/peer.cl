// The kernels in OpenCL C, for PoCL and Intel's runtime.

kernel void mandelbrot(global int* out, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float cr = -2.0f + 3.0f * x / n, ci = -1.5f + 3.0f * y / n;
  float zr = 0, zi = 0;
  int steps = 0;
  for (; steps < 256 && zr * zr + zi * zi <= 4; ++steps) {
    const float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  out[y * n + x] = steps;
}

float normal_distribution(float d) {
  const float k = 1 / (1 + 0.2316419f * fabs(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global float* call, global const float* price, global const float* strike,
                          global const float* years, int n) {
  const size_t i = get_global_id(0);
  const float rate = 0.02f, volatility = 0.3f, spread = volatility * sqrt(years[i]);
  const float d = (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  call[i] = price[i] * normal_distribution(d) - strike[i] * exp(-rate * years[i]) * normal_distribution(d - spread);
}

kernel void n_body(global float* pull, global const float* bodies, int n) {
  const int i = get_global_id(0);
  const float x = bodies[i], y = bodies[n + i], z = bodies[2 * n + i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; ++j) {
    const float dx = bodies[j] - x, dy = bodies[n + j] - y, dz = bodies[2 * n + j] - z;
    const float square = dx * dx + dy * dy + dz * dz + 0.01f, strength = bodies[3 * n + j] / (square * sqrt(square));
    ax += dx * strength;
    ay += dy * strength;
    az += dz * strength;
  }
  pull[i] = ax;
  pull[n + i] = ay;
  pull[2 * n + i] = az;
}

#define TILE 16

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void tiled_product(global float* c, global const float* a, global const float* b, int n) {
  local float left[TILE][TILE], right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void stencil(global float* out, global const float* in, int n) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * n + x;
  if (y > 0 && y < n - 1 && x > 0 && x < n - 1)
    out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}

kernel void convolution(global float* out, global const float* image, global const float* weights, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      sum += weights[(dy + 2) * 5 + dx + 2] * image[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
  out[y * n + x] = sum;
}

kernel void sparse_product(global float* y, global const int* starts, global const int* columns,
                           global const float* values, global const float* x, int n) {
  const size_t row = get_global_id(0);
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

int nearest_hit(global const float* spheres, float3 origin, float3 direction, float* nearest) {
  int hit = -1;
  *nearest = 1e9f;
  for (int s = 0; s < 48; ++s) {
    const float3 offset = vload3(0, spheres + 4 * s) - origin;
    const float along = inner(offset, direction);
    const float inside = spheres[4 * s + 3] * spheres[4 * s + 3] - inner(offset, offset) + along * along;
    if (inside <= 0) continue;
    const float distance = along - sqrt(inside);
    if (distance > 0.01f && distance < *nearest) {
      hit = s;
      *nearest = distance;
    }
  }
  return hit;
}

kernel void ray_tracer(global float* picture, global const float* spheres, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float3 light = (float3)(0.48f, 0.8f, -0.36f);
  float3 origin = 0, direction = (float3)((float)x / n - 0.5f, (float)y / n - 0.5f, 1);
  direction *= 1 / sqrt(inner(direction, direction));
  float brightness = 0, weight = 1, distance;
  for (int bounce = 0; bounce < 3; ++bounce) {
    const int s = nearest_hit(spheres, origin, direction, &distance);
    if (s < 0) break;
    origin += direction * distance;
    const float3 normal = (origin - vload3(0, spheres + 4 * s)) * (1 / spheres[4 * s + 3]);
    const float facing = inner(normal, light);
    if (facing > 0 && nearest_hit(spheres, origin, light, &distance) < 0) brightness += weight * facing;
    direction -= normal * (2 * inner(direction, normal));
    weight *= 0.5f;
  }
  picture[y * n + x] = brightness;
}

#define DEPOSITS 310
#define MOST_LINKS 48
#define GROUP 64

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void mior(global int* breathed, global const int* link_counts, global const int* links,
                 global const int* feeders, int n) {
  local int carbon[DEPOSITS], shares[DEPOSITS], steps_with_food;
  const int world = get_group_id(0), i = get_local_id(0), count = link_counts[world * GROUP + i];
  global const int* own_links = links + world * MOST_LINKS * GROUP + i;
  for (int j = i; j < DEPOSITS; j += GROUP) carbon[j] = 50000;
  if (i == 0) steps_with_food = 0;
  int mass = 1000, co2 = 0;
  for (int step = 0;; ++step) {
    for (int j = i; j < DEPOSITS; j += GROUP) {
      const int sharers = feeders[world * DEPOSITS + j];
      if (sharers > 0) shares[j] = 10 * carbon[j] / 1000 / sharers;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int offered = 0;
    for (int k = 0; k < count; ++k) offered += shares[own_links[k * GROUP]];
    const int breath = 20 * mass / 1000;
    if (offered >= breath && offered > 0) {
      const int grown = min(10 * mass / 1000, offered - breath);
      mass += grown;
      co2 += breath;
      for (int k = 0, wanted = breath + grown; wanted > 0; ++k) {
        const int j = own_links[k * GROUP], taken = min(wanted, shares[j]);
        atomic_sub(&carbon[j], taken);
        wanted -= taken;
      }
      steps_with_food = step + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (steps_with_food == step) break;
  }
  breathed[world * GROUP + i] = co2;
}

kernel void triad(global float* a, global const float* b, global const float* c, int n) {
  const size_t i = get_global_id(0);
  a[i] = b[i] + 3 * c[i];
}
