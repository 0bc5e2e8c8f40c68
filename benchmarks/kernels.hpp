// The kernels that both compilers build. `Array` is lambent::buffer for Lambent and a raw pointer for nvcc.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define BENCHMARK_KERNEL __device__
#else
#define BENCHMARK_KERNEL
#endif

namespace benchmarks {

template <template <class> class Array>
struct Add {
  Array<float> c, a, b;
  BENCHMARK_KERNEL void operator()(int i) const { c[i] = a[i] + b[i]; }
};

template <template <class> class Array>
struct Scale {
  Array<float> c, a;
  BENCHMARK_KERNEL void operator()(int i) const { c[i] = 2 * a[i]; }
};

template <template <class> class Array>
struct Invert {
  Array<std::uint8_t> out, in;
  BENCHMARK_KERNEL void operator()(int i) const { out[i] = 255 - in[i]; }
};

// The 5-point stencil, with its edge handled in each of the three usual ways.
enum class Edge { left_out, tested, clamped };

template <template <class> class Array, Edge edge>
struct Stencil {
  Array<float> out, in;
  int side;

  BENCHMARK_KERNEL float blend(int y, int x, int up, int down, int left, int right) const {
    return 0.2f *
           (in[y * side + x] + in[up * side + x] + in[down * side + x] + in[y * side + left] + in[y * side + right]);
  }

  BENCHMARK_KERNEL void operator()(int y, int x) const {
    const int last = side - 1;
    if constexpr (edge == Edge::left_out) {
      out[(y + 1) * side + x + 1] = blend(y + 1, x + 1, y, y + 2, x, x + 2);
    } else if constexpr (edge == Edge::tested) {
      if (y > 0 && y < last && x > 0 && x < last) out[y * side + x] = blend(y, x, y - 1, y + 1, x - 1, x + 1);
    } else {
      out[y * side + x] =
          blend(y, x, y > 0 ? y - 1 : 0, y < last ? y + 1 : last, x > 0 ? x - 1 : 0, x < last ? x + 1 : last);
    }
  }
};

template <template <class> class Array>
struct BlackScholes {
  Array<float> call, put, spot, strike, years;
  float rate, volatility;

  static BENCHMARK_KERNEL float normal(float x) { return 0.5f * std::erfc(-0.70710678f * x); }

  BENCHMARK_KERNEL void operator()(int i) const {
    float s = spot[i], k = strike[i], t = years[i];
    float spread = volatility * std::sqrt(t);
    float d1 = (std::log(s / k) + rate * t) / spread + 0.5f * spread;
    float discounted = k * std::exp(-rate * t);
    float value = s * normal(d1) - discounted * normal(d1 - spread);
    call[i] = value;
    put[i] = value - s + discounted;
  }
};

template <template <class> class Array>
struct Mandelbrot {
  Array<int> counts;
  int side, limit;

  BENCHMARK_KERNEL void operator()(int row, int column) const {
    float cx = -2 + 2.5f * float(column) / float(side), cy = -1.25f + 2.5f * float(row) / float(side);
    float x = 0, y = 0;
    int count = 0;
    for (; count < limit && x * x + y * y <= 4; ++count) {
      float next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    counts[row * side + column] = count;
  }
};

struct alignas(16) Body {
  float x, y, z, mass;
};

template <template <class> class Array>
struct NBody {
  Array<float> pull;  // three for each body
  Array<Body> bodies;
  int count;

  BENCHMARK_KERNEL void operator()(int i) const {
    Body self = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < count; ++j) {
      Body other = bodies[j];
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float strength = other.mass * inverse * inverse * inverse;
      ax += dx * strength;
      ay += dy * strength;
      az += dz * strength;
    }
    pull[3 * i] = ax;
    pull[3 * i + 1] = ay;
    pull[3 * i + 2] = az;
  }
};

// `Item` is lambent::item for Lambent, and for nvcc a thin cover over threadIdx, __shared__ and __syncthreads.
template <template <class> class Array, class Item>
struct TiledProduct {
  static constexpr int tile = 16;
  struct Tiles {
    float left[tile][tile], right[tile][tile];
  };

  Array<float> c, a, b;
  int n;

  BENCHMARK_KERNEL void operator()(Item it) const {
    Tiles& tiles = it.template local<Tiles>();
    int y = it.local_id(0), x = it.local_id(1), row = int(it.global_id(0)), column = int(it.global_id(1));
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
      tiles.left[y][x] = a[row * n + start + x];
      tiles.right[y][x] = b[(start + y) * n + column];
      it.barrier();
      for (int k = 0; k < tile; ++k) sum += tiles.left[y][k] * tiles.right[k][x];
      it.barrier();
    }
    c[row * n + column] = sum;
  }
};

template <template <class> class Array, class Item, class Atomic>
struct Histogram {
  static constexpr int bins = 256;

  Array<unsigned> totals;
  Array<std::uint8_t> bytes;
  int count;

  BENCHMARK_KERNEL void operator()(Item it) const {
    auto& counts = it.template local<unsigned[bins]>();
    counts[it.local_id(0)] = 0;
    it.barrier();
    for (int i = int(it.global_id(0)); i < count; i += int(it.global_size(0))) Atomic(counts[bytes[i]]).fetch_add(1);
    it.barrier();
    Atomic(totals[it.local_id(0)]).fetch_add(counts[it.local_id(0)]);
  }
};

}  // namespace benchmarks
