// The kernels as a user of OpenMP would write them. g++ and Clang each make a module of this.
#include "items.hpp"

extern "C" {

void mandelbrot(int* steps, int n) {
#pragma omp parallel for schedule(dynamic, 8)
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) steps[y * n + x] = items::mandelbrot(y, x, n);
}

void black_scholes(float* call, const float* price, const float* strike, const float* years, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) call[i] = items::black_scholes(price[i], strike[i], years[i]);
}

void n_body(float* pull, const float* bodies, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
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
}

void tiled_product(float* c, const float* a, const float* b, int n) {
  using items::tile;
#pragma omp parallel for collapse(2)
  for (int row = 0; row < n; row += tile)
    for (int column = 0; column < n; column += tile) {
      float sums[tile][tile] = {};
      for (int first = 0; first < n; first += tile)
        for (int y = 0; y < tile; ++y)
          for (int k = first; k < first + tile; ++k)
#pragma omp simd
            for (int x = 0; x < tile; ++x) sums[y][x] += a[(row + y) * n + k] * b[k * n + column + x];
      for (int y = 0; y < tile; ++y) std::copy_n(sums[y], tile, &c[(row + y) * n + column]);
    }
}

void stencil(float* out, const float* in, int n) {
#pragma omp parallel for
  for (int y = 1; y < n - 1; ++y)
#pragma omp simd
    for (int x = 1; x < n - 1; ++x) out[y * n + x] = items::stencil(in, y, x, n);
}

// Only the borders are clamped, so that the rest of a row is contiguous.
void convolution(float* out, const float* image, const float* weights, int n) {
  using items::reach, items::window;
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const float* rows[window];
    for (int k = 0; k < window; ++k) rows[k] = image + std::clamp(y + k - reach, 0, n - 1) * n;
#pragma omp simd
    for (int x = reach; x < n - reach; ++x) {
      float sum = 0;
#pragma GCC unroll 25
      for (int k = 0; k < window * window; ++k) sum += weights[k] * rows[k / window][x + k % window - reach];
      out[y * n + x] = sum;
    }
    for (int border = 0; border < reach; ++border)
      for (int x : {border, n - 1 - border}) out[y * n + x] = items::convolve(image, weights, y, x, n);
  }
}

void sparse_product(float* y, const int* starts, const int* columns, const float* values, const float* x, int n) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) y[row] = items::sparse_row(starts, columns, values, x, row);
}

void ray_tracer(float* picture, const float* spheres, int n) {
#pragma omp parallel for schedule(dynamic, 8)
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) picture[y * n + x] = items::trace_ray(spheres, y, x, n);
}

// A thread takes a whole world, and so needs no atomics.
void mior(int* breathed, const int* link_counts, const int* links, const int* feeders, int n) {
  using namespace items::soil;
#pragma omp parallel for schedule(dynamic)
  for (int world = 0; world < n; ++world) {
    int carbon[deposits], shares[deposits], mass[colonies];
    std::fill_n(carbon, deposits, deposit_carbon);
    std::fill_n(mass, colonies, colony_carbon);
    int* co2 = &breathed[world * group];
    std::fill_n(co2, group, 0);
    for (bool has_eaten = true; has_eaten;) {
      has_eaten = false;
      for (int j = 0; j < deposits; ++j) shares[j] = share(carbon[j], std::max(feeders[world * deposits + j], 1));
      for (int i = 0; i < colonies; ++i) {
        const int* own_links = &links[world * most_links * group + i];
        int offered = 0;
        for (int k = 0; k < link_counts[world * group + i]; ++k) offered += shares[own_links[k * group]];
        const int breath = need(mass[i]);
        if (offered < breath || offered == 0) continue;
        const int grown = growth(mass[i], offered - breath);
        mass[i] += grown;
        co2[i] += breath;
        for (int k = 0, wanted = breath + grown; wanted > 0; ++k) {
          const int j = own_links[k * group], taken = std::min(wanted, shares[j]);
          carbon[j] -= taken;
          wanted -= taken;
        }
        has_eaten = true;
      }
    }
  }
}

void triad(float* a, const float* b, const float* c, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) a[i] = b[i] + 3 * c[i];
}
}
