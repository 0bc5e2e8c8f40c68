// The kernels in ISPC. Each does the rows, items or worlds from `first` up to `end`, and ispc_peer.cpp shares those out.

#define KERNEL(name, ...) export void name##_part(__VA_ARGS__, uniform int n, uniform int first, uniform int end)
#define IN(type, name) const uniform type name[]
#define OUT(type, name) uniform type name[]

KERNEL(mandelbrot, OUT(int, out)) {
  for (uniform int y = first; y < end; ++y)
    foreach (x = 0 ... n) {
      const float cr = -2.0f + 3.0f * x / n, ci = -1.5f + 3.0f * y / n;
      float zr = 0, zi = 0;
      int steps = 0;
      for (; steps < 256; ++steps) {
        if (zr * zr + zi * zi > 4) break;
        const float next = zr * zr - zi * zi + cr, other = 2 * zr * zi + ci;
        unmasked {
          zr = next;
          zi = other;
        }
      }
      out[y * n + x] = steps;
    }
}

static inline float normal_distribution(float d) {
  const float k = 1 / (1 + 0.2316419f * abs(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

KERNEL(black_scholes, OUT(float, call), IN(float, price), IN(float, strike), IN(float, years)) {
  const uniform float rate = 0.02f, volatility = 0.3f;
  foreach (i = first ... end) {
    const float spread = volatility * sqrt(years[i]);
    const float d = (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    call[i] = price[i] * normal_distribution(d) - strike[i] * exp(-rate * years[i]) * normal_distribution(d - spread);
  }
}

KERNEL(n_body, OUT(float, pull), IN(float, bodies)) {
  foreach (i = first ... end) {
    const float x = bodies[i], y = bodies[n + i], z = bodies[2 * n + i];
    float ax = 0, ay = 0, az = 0;
    for (uniform int j = 0; j < n; ++j) {
      const float dx = bodies[j] - x, dy = bodies[n + j] - y, dz = bodies[2 * n + j] - z;
      const float square = dx * dx + dy * dy + dz * dz + 0.01f;
      const float strength = bodies[3 * n + j] / (square * sqrt(square));
      ax += dx * strength;
      ay += dy * strength;
      az += dz * strength;
    }
    pull[i] = ax;
    pull[n + i] = ay;
    pull[2 * n + i] = az;
  }
}

#define TILE 16

KERNEL(tiled_product, OUT(float, c), IN(float, a), IN(float, b)) {
  for (uniform int row = first; row < end; row += TILE)
    foreach (column = 0 ... n) {
      float sums[TILE];
      for (uniform int y = 0; y < TILE; ++y) sums[y] = 0;
      for (uniform int start = 0; start < n; start += TILE)
        for (uniform int y = 0; y < TILE; ++y)
          for (uniform int k = 0; k < TILE; ++k) sums[y] += a[(row + y) * n + start + k] * b[(start + k) * n + column];
      for (uniform int y = 0; y < TILE; ++y) c[(row + y) * n + column] = sums[y];
    }
}

KERNEL(stencil, OUT(float, out), IN(float, image)) {
  for (uniform int y = max(first, 1); y < min(end, n - 1); ++y)
    foreach (at = y * n + 1 ... y * n + n - 1)
      out[at] = 0.2f * (image[at] + image[at - 1] + image[at + 1] + image[at - n] + image[at + n]);
}

// Only the borders are clamped, so that the rest of a row is contiguous.
KERNEL(convolution, OUT(float, out), IN(float, image), IN(float, weights)) {
  for (uniform int y = first; y < end; ++y) {
    foreach (x = 2 ... n - 2) {
      float sum = 0;
      for (uniform int dy = -2; dy <= 2; ++dy)
        for (uniform int dx = -2; dx <= 2; ++dx)
          sum += weights[(dy + 2) * 5 + dx + 2] * image[clamp(y + dy, 0, n - 1) * n + x + dx];
      out[y * n + x] = sum;
    }
    foreach (border = 0 ... 4) {
      const int x = border < 2 ? border : n - 4 + border;
      float sum = 0;
      for (uniform int dy = -2; dy <= 2; ++dy)
        for (uniform int dx = -2; dx <= 2; ++dx)
          sum += weights[(dy + 2) * 5 + dx + 2] * image[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
      out[y * n + x] = sum;
    }
  }
}

// The lanes share one row, which takes one gather in place of three.
KERNEL(sparse_product, OUT(float, y), IN(int, starts), IN(int, columns), IN(float, values), IN(float, x)) {
  for (uniform int row = first; row < end; ++row) {
    float sum = 0;
    foreach (k = starts[row] ... starts[row + 1]) sum += values[k] * x[columns[k]];
    y[row] = reduce_add(sum);
  }
}

typedef float<3> Vector;

static inline float inner(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline int nearest_hit(IN(float, spheres), Vector origin, Vector direction, float& nearest) {
  int hit = -1;
  nearest = 1e9f;
  for (uniform int s = 0; s < 48; ++s) {
    const Vector centre = {spheres[4 * s], spheres[4 * s + 1], spheres[4 * s + 2]};
    const Vector offset = centre - origin;
    const float along = inner(offset, direction);
    const float inside = spheres[4 * s + 3] * spheres[4 * s + 3] - inner(offset, offset) + along * along;
    if (inside > 0) {
      const float distance = along - sqrt(inside);
      if (distance > 0.01f && distance < nearest) {
        hit = s;
        nearest = distance;
      }
    }
  }
  return hit;
}

KERNEL(ray_tracer, OUT(float, picture), IN(float, spheres)) {
  const Vector light = {0.48f, 0.8f, -0.36f};
  for (uniform int y = first; y < end; ++y)
    foreach (x = 0 ... n) {
      Vector origin = {0, 0, 0}, direction = {(float)x / n - 0.5f, (float)y / n - 0.5f, 1};
      direction = direction * (1 / sqrt(inner(direction, direction)));
      float brightness = 0, weight = 1, distance;
      for (int bounce = 0; bounce < 3; ++bounce) {
        const int s = nearest_hit(spheres, origin, direction, distance);
        if (s < 0) break;
        origin = origin + direction * distance;
        const Vector centre = {spheres[4 * s], spheres[4 * s + 1], spheres[4 * s + 2]};
        const Vector normal = (origin - centre) * (1 / spheres[4 * s + 3]);
        const float facing = inner(normal, light);
        if (facing > 0) {
          if (nearest_hit(spheres, origin, light, distance) < 0) brightness += weight * facing;
        }
        direction = direction - normal * (2 * inner(direction, normal));
        weight *= 0.5f;
      }
      picture[y * n + x] = brightness;
    }
}

#define COLONIES 38
#define DEPOSITS 310
#define MOST_LINKS 48
#define GROUP 64

KERNEL(mior, OUT(int, breathed), IN(int, link_counts), IN(int, links), IN(int, feeders)) {
  for (uniform int world = first; world < end; ++world) {
    uniform int carbon[DEPOSITS], shares[DEPOSITS], mass[COLONIES];
    const uniform int* uniform own_links = links + world * MOST_LINKS * GROUP;
    foreach (j = 0 ... DEPOSITS) carbon[j] = 50000;
    foreach (i = 0 ... COLONIES) mass[i] = 1000;
    foreach (i = 0 ... GROUP) breathed[world * GROUP + i] = 0;
    for (uniform bool goes_on = true; goes_on;) {
      bool has_eaten = false;
      foreach (j = 0 ... DEPOSITS) shares[j] = 10 * carbon[j] / 1000 / max(feeders[world * DEPOSITS + j], 1);
      foreach (i = 0 ... COLONIES) {
        const int count = link_counts[world * GROUP + i], breath = 20 * mass[i] / 1000;
        int offered = 0;
        for (uniform int k = 0; any(k < count); ++k)
          if (k < count) offered += shares[own_links[k * GROUP + i]];
        if (offered >= breath && offered > 0) {
          const int grown = min(10 * mass[i] / 1000, offered - breath);
          mass[i] += grown;
          breathed[world * GROUP + i] += breath;
          int wanted = breath + grown;
          for (uniform int k = 0; any(wanted > 0); ++k)
            if (wanted > 0) {
              const int j = own_links[k * GROUP + i];
              const int taken = min(wanted, shares[j]);
              foreach_active (lane) carbon[extract(j, lane)] -= extract(taken, lane);
              wanted -= taken;
            }
          has_eaten = true;
        }
      }
      goes_on = any(has_eaten);
    }
  }
}

KERNEL(triad, OUT(float, a), IN(float, b), IN(float, c)) {
  foreach (i = first ... end) a[i] = b[i] + 3 * c[i];
}
