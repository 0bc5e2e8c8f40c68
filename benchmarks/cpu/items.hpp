// What one item of each kernel does. Lambent and the OpenMP peers compile this same source.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace items {

inline int mandelbrot(int y, int x, int n) {
  const float cr = -2.0F + 3.0F * x / n, ci = -1.5F + 3.0F * y / n;
  float zr = 0, zi = 0;
  int steps = 0;
  for (; steps < 256 && zr * zr + zi * zi <= 4; ++steps) {
    const float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  return steps;
}

inline float normal_distribution(float d) {
  const float k = 1 / (1 + 0.2316419F * std::fabs(d));
  const float series =
      k * (0.31938153F + k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * std::exp(-0.5F * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

// The price of a call option.
inline float black_scholes(float price, float strike, float years) {
  constexpr float rate = 0.02F, volatility = 0.3F;
  const float spread = volatility * std::sqrt(years);
  const float d = (std::log(price / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
  return price * normal_distribution(d) - strike * std::exp(-rate * years) * normal_distribution(d - spread);
}

// Both arrays hold one plane after another: x, y, z, and for the bodies mass.
inline void n_body(float* pull, const float* bodies, int i, int n) {
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; ++j) {
    const float dx = bodies[j] - bodies[i], dy = bodies[n + j] - bodies[n + i],
                dz = bodies[2 * n + j] - bodies[2 * n + i];
    const float square = dx * dx + dy * dy + dz * dz + 0.01F,
                strength = bodies[3 * n + j] / (square * std::sqrt(square));
    ax += dx * strength;
    ay += dy * strength;
    az += dz * strength;
  }
  pull[i] = ax;
  pull[n + i] = ay;
  pull[2 * n + i] = az;
}

inline constexpr int tile = 16;

inline float stencil(const float* in, int y, int x, int n) {
  const int at = y * n + x;
  return 0.2F * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}

inline constexpr int reach = 2, window = 2 * reach + 1;

inline float convolve(const float* image, const float* weights, int y, int x, int n) {
  float sum = 0;
  for (int dy = -reach; dy <= reach; ++dy)
    for (int dx = -reach; dx <= reach; ++dx)
      sum += weights[(dy + reach) * window + dx + reach] *
             image[std::clamp(y + dy, 0, n - 1) * n + std::clamp(x + dx, 0, n - 1)];
  return sum;
}

inline float sparse_row(const int* starts, const int* columns, const float* values, const float* x, int row) {
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  return sum;
}

struct Vector {
  float x, y, z;

  Vector operator+(Vector other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vector operator-(Vector other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vector operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
  float dot(Vector other) const { return x * other.x + y * other.y + z * other.z; }
};

inline constexpr int sphere_count = 48;

struct Hit {
  int sphere;
  float distance;
};

// A sphere is its centre and its radius.
inline Hit nearest_hit(const float* spheres, Vector origin, Vector direction) {
  Hit hit{-1, 1e9F};
  for (int s = 0; s < sphere_count; ++s) {
    const Vector offset = Vector{spheres[4 * s], spheres[4 * s + 1], spheres[4 * s + 2]} - origin;
    const float along = offset.dot(direction);
    const float inside = spheres[4 * s + 3] * spheres[4 * s + 3] - offset.dot(offset) + along * along;
    if (inside <= 0) continue;
    const float distance = along - std::sqrt(inside);
    if (distance > 0.01F && distance < hit.distance) hit = {s, distance};
  }
  return hit;
}

// A pixel's brightness, with shadows and two reflections.
inline float trace_ray(const float* spheres, int y, int x, int n) {
  const Vector light{0.48F, 0.8F, -0.36F};
  Vector origin{0, 0, 0}, direction{float(x) / n - 0.5F, float(y) / n - 0.5F, 1};
  direction = direction * (1 / std::sqrt(direction.dot(direction)));
  float brightness = 0, weight = 1;
  for (int bounce = 0; bounce < 3; ++bounce) {
    const auto [s, distance] = nearest_hit(spheres, origin, direction);
    if (s < 0) break;
    origin = origin + direction * distance;
    const Vector normal =
        (origin - Vector{spheres[4 * s], spheres[4 * s + 1], spheres[4 * s + 2]}) * (1 / spheres[4 * s + 3]);
    const float facing = normal.dot(light);
    if (facing > 0 && nearest_hit(spheres, origin, light).sphere < 0) brightness += weight * facing;
    direction = direction - normal * (2 * direction.dot(normal));
    weight *= 0.5F;
  }
  return brightness;
}

// The life of the soil model's default worlds. A world's links are `most_links` rows of `group` deposits, a column for
// each colony.
namespace soil {

inline constexpr int colonies = 38, deposits = 310, most_links = 48, group = 64;
inline constexpr int colony_carbon = 1000, deposit_carbon = 50'000;

inline int share(int carbon, int feeders) { return 10 * carbon / 1000 / feeders; }
inline int need(int carbon) { return 20 * carbon / 1000; }
inline int growth(int carbon, int surplus) { return std::min(10 * carbon / 1000, surplus); }

}  // namespace soil

}  // namespace items
