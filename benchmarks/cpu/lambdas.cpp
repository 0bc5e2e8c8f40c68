#include "lambdas.hpp"

#include "items.hpp"

#include <lambent/lambent.hpp>

namespace lm = lambent;

namespace lambdas {
namespace {

const lm::queue& cpu() {
  static const lm::queue queue(lm::device::find("cpu"));
  return queue;
}

}  // namespace

void mandelbrot(std::span<int> steps, int n) {
  lm::parallel_for(cpu(), lm::range{n, n}, [&](int y, int x) { steps[y * n + x] = items::mandelbrot(y, x, n); });
}

void black_scholes(std::span<float> call, In<float> price, In<float> strike, In<float> years, int n) {
  lm::parallel_for(cpu(), n, [&](int i) { call[i] = items::black_scholes(price[i], strike[i], years[i]); });
}

void n_body(std::span<float> pull, In<float> bodies, int n) {
  lm::parallel_for(cpu(), n, [&](int i) { items::n_body(pull.data(), bodies.data(), i, n); });
}

void tiled_product(std::span<float> c, In<float> a, In<float> b, int n) {
  using items::tile;
  lm::parallel_for(cpu(), lm::nd_range{lm::range{n, n}, lm::range{tile, tile}}, [&](lm::item<2, tile, tile> it) {
    auto& left = it.local<float[tile][tile]>();
    auto& right = it.local<float[tile][tile]>();
    const int y = it.local_id(0), x = it.local_id(1);
    const auto row = it.global_id(0), column = it.global_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += tile) {
      left[y][x] = a[row * n + first + x];
      right[y][x] = b[(first + y) * n + column];
      it.barrier();
      for (int k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
      it.barrier();
    }
    c[row * n + column] = sum;
  });
}

void stencil(std::span<float> out, In<float> in, int n) {
  lm::parallel_for(cpu(), lm::range{n, n}, [&](int y, int x) {
    if (y > 0 && y < n - 1 && x > 0 && x < n - 1) out[y * n + x] = items::stencil(in.data(), y, x, n);
  });
}

void convolution(std::span<float> out, In<float> image, In<float> weights, int n) {
  lm::parallel_for(cpu(), lm::range{n, n},
                   [&](int y, int x) { out[y * n + x] = items::convolve(image.data(), weights.data(), y, x, n); });
}

void sparse_product(std::span<float> y, In<int> starts, In<int> columns, In<float> values, In<float> x, int n) {
  lm::parallel_for(cpu(), n, [&](int row) {
    y[row] = items::sparse_row(starts.data(), columns.data(), values.data(), x.data(), row);
  });
}

void ray_tracer(std::span<float> picture, In<float> spheres, int n) {
  lm::parallel_for(cpu(), lm::range{n, n},
                   [&](int y, int x) { picture[y * n + x] = items::trace_ray(spheres.data(), y, x, n); });
}

void mior(std::span<int> breathed, In<int> link_counts, In<int> links, In<int> feeders, int n) {
  using namespace items::soil;
  lm::parallel_for(cpu(), lm::nd_range{n * group, group}, [&](lm::item<1, group> it) {
    auto& carbon = it.local<int[deposits]>();
    auto& shares = it.local<int[deposits]>();
    int& steps_with_food = it.local<int>();
    const int world = int(it.group_id()), i = it.local_id(), count = link_counts[world * group + i];
    const int* own_links = &links[world * most_links * group + i];
    for (int j = i; j < deposits; j += group) carbon[j] = deposit_carbon;
    if (i == 0) steps_with_food = 0;
    int mass = colony_carbon, co2 = 0;
    for (int step = 0;; ++step) {
      for (int j = i; j < deposits; j += group)
        if (const int sharers = feeders[world * deposits + j]; sharers > 0) shares[j] = share(carbon[j], sharers);
      it.barrier();
      int offered = 0;
      for (int k = 0; k < count; ++k) offered += shares[own_links[k * group]];
      if (const int breath = need(mass); offered >= breath && offered > 0) {
        const int grown = growth(mass, offered - breath);
        mass += grown;
        co2 += breath;
        for (int k = 0, wanted = breath + grown; wanted > 0; ++k) {
          const int j = own_links[k * group], taken = std::min(wanted, shares[j]);
          lm::atomic_ref<int>(carbon[j]) -= taken;
          wanted -= taken;
        }
        lm::atomic_ref<int>(steps_with_food).store(step + 1);
      }
      it.barrier();
      if (steps_with_food == step) break;
    }
    breathed[world * group + i] = co2;
  });
}

void triad(std::span<float> a, In<float> b, In<float> c, int n) {
  lm::parallel_for(cpu(), n, [&](int i) { a[i] = b[i] + 3 * c[i]; });
}

}  // namespace lambdas
