// Kernels as people first write them. The file that includes this has defined `launch`, for one to three extents, and
// ON_DEVICE, which is empty except for nvcc.
#pragma once

#include "cases.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace naive {
namespace {

template <class T>
struct Views {
  explicit Views(const Operands<T>& operands) : a(operands.a), b(operands.b), out(operands.out), n(operands.n) {}

  std::span<const T> a, b;
  std::span<T> out;
  int n;
};

// Permutations of axes

template <class T>
void transpose(const Operands<T>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) { v.out[y * v.n + x] = v.a[x * v.n + y]; });
}

inline void transpose_by_stores(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(unsigned y, unsigned x) { v.out[x * v.n + y] = v.a[y * v.n + x]; });
}

inline void transpose_flat(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n * v.n, [=] ON_DEVICE(int i) { v.out[i] = v.a[i % v.n * v.n + i / v.n]; });
}

inline void transpose_by_rows(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int y) {
    for (int x = 0; x < v.n; ++x) v.out[y * v.n + x] = v.a[x * v.n + y];
  });
}

inline void symmetrise(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    if (x != y) v.out[y * v.n + x] = (v.a[y * v.n + x] + v.a[x * v.n + y]) / 2;
  });
}

inline void reverse_axes(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, v.n,
         [=] ON_DEVICE(int z, int y, int x) { v.out[(z * v.n + y) * v.n + x] = v.a[(x * v.n + y) * v.n + z]; });
}

inline void rotate_axes(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, v.n,
         [=] ON_DEVICE(int z, int y, int x) { v.out[(x * v.n + z) * v.n + y] = v.a[(z * v.n + y) * v.n + x]; });
}

inline void add_arrays(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n * v.n, [=] ON_DEVICE(int i) { v.out[i] = v.a[i] + v.b[i]; });
}

inline void add_by_columns(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int x, int y) { v.out[y * v.n + x] = v.a[y * v.n + x] + v.b[y * v.n + x]; });
}

// Products

template <class T, bool TransposesA = false, bool TransposesB = false>
void product(const Operands<T>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    T sum = 0;
    for (int k = 0; k < v.n; ++k)
      sum += v.a[TransposesA ? k * v.n + y : y * v.n + k] * v.b[TransposesB ? x * v.n + k : k * v.n + x];
    v.out[y * v.n + x] = sum;
  });
}

inline void product_flat(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n * v.n, [=] ON_DEVICE(std::size_t i) {
    const std::size_t n = v.n, row = i / n, column = i % n;
    float sum = 0;
    for (std::size_t k = 0; k < n; ++k) sum += v.a[row * n + k] * v.b[k * n + column];
    v.out[i] = sum;
  });
}

inline void gemm(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    v.out[y * v.n + x] *= 0.5F;
    for (int k = 0; k < v.n; ++k) v.out[y * v.n + x] += 1.5F * v.a[y * v.n + k] * v.b[k * v.n + x];
  });
}

inline void dense_layer(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n + 5, v.n + 5, [=] ON_DEVICE(int y, int x) {
    if (y >= v.n || x >= v.n) return;
    float sum = v.b[x];
    for (int k = 0; k < v.n; ++k) sum += v.a[y * v.n + k] * v.b[k * v.n + x];
    v.out[y * v.n + x] = sum > 0 ? sum : std::exp(sum) - 1;
  });
}

inline void syrk(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    if (x > y) return;
    float sum = 0;
    for (int k = 0; k < v.n; ++k) sum += v.a[y * v.n + k] * v.a[x * v.n + k];
    v.out[y * v.n + x] = sum;
  });
}

inline void distances(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int i, int j) {
    float sum = 0;
    for (int k = 0; k < v.n; ++k) {
      const float difference = v.a[i * v.n + k] - v.b[j * v.n + k];
      sum += difference * difference;
    }
    v.out[i * v.n + j] = std::sqrt(sum);
  });
}

inline void shortest_paths(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    float best = INFINITY;
    for (int k = 0; k < v.n; ++k) best = std::min(best, v.a[y * v.n + k] + v.b[k * v.n + x]);
    v.out[y * v.n + x] = best;
  });
}

inline void product_by_rows(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int y) {
    for (int x = 0; x < v.n; ++x) v.out[y * v.n + x] = 0;
    for (int k = 0; k < v.n; ++k)
      for (int x = 0; x < v.n; ++x) v.out[y * v.n + x] += v.a[y * v.n + k] * v.b[k * v.n + x];
  });
}

inline void product_by_dots(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int y) {
    for (int x = 0; x < v.n; ++x) {
      float sum = 0;
      for (int k = 0; k < v.n; ++k) sum += v.a[y * v.n + k] * v.b[k * v.n + x];
      v.out[y * v.n + x] = sum;
    }
  });
}

// A row, or a column, an item

template <class T, bool Transposes = false>
void times_vector(const Operands<T>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int i) {
    T sum = 0;
    for (int k = 0; k < v.n; ++k) sum += v.a[Transposes ? k * v.n + i : i * v.n + k] * v.b[k];
    v.out[i] = sum;
  });
}

inline void gesummv(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int i) {
    float first = 0, second = 0;
    for (int k = 0; k < v.n; ++k) {
      first += v.a[i * v.n + k] * v.b[k];
      second += v.b[i * v.n + k] * v.b[k];
    }
    v.out[i] = 1.5F * first + 0.5F * second;
  });
}

inline void norms(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(std::size_t i) {
    float sum = 0;
    for (const float each : v.a.subspan(i * v.n, v.n)) sum += each * each;
    v.out[i] = std::sqrt(sum);
  });
}

// Each row of the square is cut into so many.
template <int Pieces>
void softmax(const Operands<float>& operands) {
  const Views v(operands);
  const int length = v.n / Pieces;
  launch(v.n * Pieces, [=] ON_DEVICE(int i) {
    float top = -INFINITY, sum = 0;
    for (int k = 0; k < length; ++k) top = std::max(top, v.a[i * length + k]);
    for (int k = 0; k < length; ++k) sum += v.out[i * length + k] = std::exp(v.a[i * length + k] - top);
    for (int k = 0; k < length; ++k) v.out[i * length + k] /= sum;
  });
}

inline void layer_norm(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int i) {
    const float* row = &v.a[i * v.n];
    float mean = 0, variance = 0;
    for (int k = 0; k < v.n; ++k) mean += row[k];
    mean /= v.n;
    for (int k = 0; k < v.n; ++k) variance += (row[k] - mean) * (row[k] - mean);
    const float scale = 1 / std::sqrt(variance / v.n + 1e-5F);
    for (int k = 0; k < v.n; ++k) v.out[i * v.n + k] = (row[k] - mean) * scale * v.b[k];
  });
}

inline void scale_rows(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, [=] ON_DEVICE(int i) {
    for (int k = 0; k < v.n; ++k) v.out[i * v.n + k] = v.a[i * v.n + k] * v.b[i];
  });
}

inline void sparse_rows(const Operands<float>& operands) {
  const Views v(operands);
  const std::span<const int> starts(operands.starts), columns(operands.columns);
  launch(v.n, [=] ON_DEVICE(int i) {
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k) sum += v.a[k] * v.b[columns[k]];
    v.out[i] = sum;
  });
}

// Arrays of structs

template <int Members>
struct Particle {
  float place[3], speed[3], rest[Members - 6];
};

struct Vector {
  float x, y, z;
};

template <int Members>
void particles(const Operands<float>& operands) {
  const std::span all(reinterpret_cast<Particle<Members>*>(operands.out.data()), operands.n);
  launch(operands.n, [=] ON_DEVICE(int i) {
    auto& each = all[i];
    each.speed[1] -= 0.01F * each.rest[0];
    for (int axis = 0; axis < 3; ++axis) each.place[axis] += 0.01F * each.speed[axis];
  });
}

inline void unit_vectors(const Operands<float>& operands) {
  const std::span in(reinterpret_cast<const Vector*>(operands.a.data()), operands.n);
  const std::span out(reinterpret_cast<Vector*>(operands.out.data()), operands.n);
  launch(operands.n, [=] ON_DEVICE(int i) {
    const auto [x, y, z] = in[i];
    const float scale = 1 / std::sqrt(x * x + y * y + z * z);
    out[i] = {x * scale, y * scale, z * scale};
  });
}

// Filters and stencils

inline void filter_clamped(const Operands<float>& operands) {
  const Views v(operands);
  const int r = operands.radius;
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    float sum = 0;
    for (int dy = -r; dy <= r; ++dy)
      for (int dx = -r; dx <= r; ++dx)
        sum += v.b[(dy + r) * (2 * r + 1) + dx + r] *
               v.a[std::clamp(y + dy, 0, v.n - 1) * v.n + std::clamp(x + dx, 0, v.n - 1)];
    v.out[y * v.n + x] = sum;
  });
}

inline void filter_guarded(const Operands<float>& operands) {
  const Views v(operands);
  const int r = operands.radius;
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    float sum = 0;
    for (int row = y - r; row <= y + r; ++row)
      for (int column = x - r; column <= x + r; ++column)
        if (row >= 0 && row < v.n && column >= 0 && column < v.n) sum += v.a[row * v.n + column];
    v.out[y * v.n + x] = sum;
  });
}

inline void filter_signal(const Operands<float>& operands) {
  const Views v(operands);
  const int taps = 10 * operands.radius + 1;
  launch(v.n - taps, [=] ON_DEVICE(int i) {
    float sum = 0;
    for (int k = 0; k < taps; ++k) sum += v.b[k] * v.a[i + k];
    v.out[i] = sum;
  });
}

inline void filter_signal_guarded(const Operands<float>& operands) {
  const Views v(operands);
  const int r = 5 * operands.radius;
  launch(v.n, [=] ON_DEVICE(int i) {
    float sum = 0;
    for (int k = -r; k <= r; ++k)
      if (i - k >= 0 && i - k < v.n) sum += v.b[k + r] * v.a[i - k];
    v.out[i] = sum;
  });
}

inline void moving_mean(const Operands<float>& operands) {
  const Views v(operands);
  const int r = 5 * operands.radius;
  launch(v.n, [=] ON_DEVICE(int i) {
    const int first = std::max(i - r, 0), last = std::min(i + r, v.n - 1);
    float sum = 0;
    for (int j = first; j <= last; ++j) sum += v.a[j];
    v.out[i] = sum / float(last - first + 1);
  });
}

template <int Scale>
void filter_rows(const Operands<float>& operands) {
  const Views v(operands);
  const int r = Scale * operands.radius;
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    float sum = 0;
    for (int k = -r; k <= r; ++k) sum += v.b[k + r] * v.a[y * v.n + std::clamp(x + k, 0, v.n - 1)];
    v.out[y * v.n + x] = sum;
  });
}

inline void jacobi_2d(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n - 2, v.n - 2, [=] ON_DEVICE(int y, int x) {
    const int i = (y + 1) * v.n + x + 1;
    v.out[i] = 0.2F * (v.a[i] + v.a[i - 1] + v.a[i + 1] + v.a[i - v.n] + v.a[i + v.n]);
  });
}

template <class T>
void heat_3d(const Operands<T>& operands) {
  const Views v(operands);
  launch(v.n - 2, v.n - 2, v.n - 2, [=] ON_DEVICE(int z, int y, int x) {
    const int plane = v.n * v.n, i = (z + 1) * plane + (y + 1) * v.n + x + 1;
    v.out[i] = T(0.4) * v.a[i] +
               T(0.1) * (v.a[i - 1] + v.a[i + 1] + v.a[i - v.n] + v.a[i + v.n] + v.a[i - plane] + v.a[i + plane]);
  });
}

inline void heat_3d_by_planes(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n - 2, [=] ON_DEVICE(int z) {
    for (int y = 1; y < v.n - 1; ++y)
      for (int x = 1; x < v.n - 1; ++x) {
        const int plane = v.n * v.n, i = (z + 1) * plane + y * v.n + x;
        v.out[i] = 0.4F * v.a[i] +
                   0.1F * (v.a[i - 1] + v.a[i + 1] + v.a[i - v.n] + v.a[i + v.n] + v.a[i - plane] + v.a[i + plane]);
      }
  });
}

inline void box_3d(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, v.n, [=] ON_DEVICE(int z, int y, int x) {
    if (z == 0 || y == 0 || x == 0 || z == v.n - 1 || y == v.n - 1 || x == v.n - 1) return;
    float sum = 0;
    for (int dz = -1; dz <= 1; ++dz)
      for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) sum += v.a[((z + dz) * v.n + y + dy) * v.n + x + dx];
    v.out[(z * v.n + y) * v.n + x] = sum / 27;
  });
}

// A step of lattice Boltzmann on a torus.
template <bool WrapsByTests>
void lattice(const Operands<float>& operands) {
  const Views v(operands);
  launch(v.n, v.n, [=] ON_DEVICE(int y, int x) {
    const auto wrapped = [&](int place) {
      if (!WrapsByTests) return (place + v.n) % v.n;
      if (place < 0) place += v.n;
      if (place >= v.n) place -= v.n;
      return place;
    };
    float flows[9], density = 0;
    for (int q = 0; q < 9; ++q)
      density += flows[q] = v.a[(q * v.n + wrapped(y + 1 - q / 3)) * v.n + wrapped(x + 1 - q % 3)];
    for (int q = 0; q < 9; ++q) v.out[(q * v.n + y) * v.n + x] = flows[q] + 0.6F * (density / 9 - flows[q]);
  });
}

inline std::vector<Case> all_cases() {
  using enum Library;
  constexpr Sizes square{{4096, 4001}, {8192, 8001}}, cube{{256, 250}, {512, 401}}, factors{{1024, 1000}, {2048, 3001}};
  constexpr Sizes picture{{2048, 2001}, {8192, 8001}}, few_rows{{1024, 1000}, {512, 500}};
  constexpr Sizes line{{1 << 22, 4'000'037}, {1 << 24, 16'000'057}},
      short_line{{1 << 20, 1'000'003}, {1 << 22, 4'000'037}};
  constexpr Sizes sparse_size{{1 << 19, 500'009}, {1 << 21, 2'000'003}};
  return {{"transpose", transpose<float>, square, 2, 2},
          {"transpose_double", transpose<double>, square, 2, 2},
          {"transpose_by_stores", transpose_by_stores, square, 2, 2},
          {"transpose_flat", transpose_flat, square, 2, 2},
          {"transpose_by_rows", transpose_by_rows, square, 2, 2},
          {"symmetrise", symmetrise, square, 2, 3},
          {"reverse_axes", reverse_axes, cube, 3, 2},
          {"rotate_axes", rotate_axes, cube, 3, 2},
          {"add_arrays", add_arrays, square, 2, 3},
          {"add_by_columns", add_by_columns, square, 2, 3},
          {"product", naive::product<float>, factors, 2, 0, product},
          {"product_double", naive::product<double>, factors, 2, 0, product},
          {"product_by_transposed", naive::product<float, false, true>, factors, 2, 0, product_by_transposed},
          {"transposed_product", naive::product<float, true>, factors, 2, 0, transposed_product},
          {"product_flat", product_flat, factors, 2, 0, product},
          {"gemm", gemm, factors, 2, 0, as_costly_product},
          {"dense_layer", dense_layer, factors, 2, 0, as_costly_product},
          {"syrk", syrk, factors, 2},
          {"distances", distances, factors, 2, 0, as_costly_product},
          {"shortest_paths", shortest_paths, factors, 2},
          {"product_by_rows", product_by_rows, few_rows, 2, 0, product},
          {"product_by_dots", product_by_dots, few_rows, 2, 0, product},
          {"times_vector", times_vector<float>, square, 2, 1, rows},
          {"times_vector_double", times_vector<double>, square, 2, 1, rows},
          {"vector_times", times_vector<float, true>, square, 2, 1, columns},
          {"gesummv", gesummv, square, 2, 2},
          {"norms", norms, square, 2, 1},
          {"softmax", softmax<1>, square, 2, 2},
          {"softmax_short", softmax<8>, square, 2, 2},
          {"layer_norm", layer_norm, square, 2, 2},
          {"scale_rows", scale_rows, square, 2, 2},
          {"sparse_rows", sparse_rows, sparse_size, 1, 0, sparse},
          {"particles_7", particles<7>, line, 1, 2, none, 7},
          {"particles_19", particles<19>, short_line, 1, 2, none, 19},
          {"unit_vectors", unit_vectors, line, 1, 2, none, 3},
          {"filter_clamped", filter_clamped, picture, 2},
          {"filter_guarded", filter_guarded, picture, 2},
          {"filter_signal", filter_signal, line, 1},
          {"filter_signal_guarded", filter_signal_guarded, line, 1},
          {"moving_mean", moving_mean, line, 1},
          {"filter_rows", filter_rows<3>, picture, 2},
          {"filter_rows_short", filter_rows<1>, picture, 2},
          {"jacobi_2d", jacobi_2d, square, 2, 2},
          {"heat_3d", heat_3d<float>, cube, 3, 2},
          {"heat_3d_double", heat_3d<double>, cube, 3, 2},
          {"heat_3d_by_planes", heat_3d_by_planes, cube, 3, 2},
          {"box_3d", box_3d, cube, 3, 2},
          {"lattice_by_remainders", lattice<false>, factors, 2, 2, none, 9},
          {"lattice_by_tests", lattice<true>, factors, 2, 2, none, 9}};
}

}  // namespace
}  // namespace naive
