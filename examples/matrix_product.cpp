// The tiled matrix product: two-dimensional groups of a fixed size, barriers in a loop, and the device's own timer.
// Usage: scripts/run examples/matrix_product.cpp [SIDE]
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <random>
#include <vector>

namespace lm = lambent;

using Matrix = lm::buffer<float, 2>;
constexpr int tile = 16;

lm::event multiply(const lm::queue& queue, const Matrix& a, const Matrix& b, const Matrix& product) {
  const int n = int(a.extent(0)), padded = (n + tile - 1) / tile * tile;
  const lm::nd_range tiles{lm::range{padded, padded}, lm::range{tile, tile}};
  return lm::parallel_for(queue, tiles, [=](lm::item<2, tile, tile> it) {
    auto& left = it.local<float[tile][tile]>();
    auto& right = it.local<float[tile][tile]>();
    const int y = it.local_id(0), x = it.local_id(1), row = int(it.global_id(0)), column = int(it.global_id(1));
    float sum = 0;
    for (int first = 0; first < n; first += tile) {
      // Items past the edge still take part, since the whole group must reach each barrier.
      left[y][x] = row < n && first + x < n ? a(row, first + x) : 0;
      right[y][x] = first + y < n && column < n ? b(first + y, column) : 0;
      it.barrier();
      for (int k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
      it.barrier();
    }
    if (row < n && column < n) product(row, column) = sum;
  });
}

std::vector<double> times(const Matrix& matrix, const std::vector<double>& vector) {
  const auto elements = matrix.read();
  const std::size_t n = vector.size();
  std::vector<double> result(n);
  for (std::size_t i = 0; i < n * n; ++i) result[i / n] += elements[i] * vector[i % n];
  return result;
}

int main(int argc, char** argv) try {
  const int n = example::size_argument(argc, argv, "the side of the matrices", 1024, 16384);
  std::minstd_rand random;
  const Matrix a(n, n), b(n, n), product(n, n);
  for (const Matrix& factor : {a, b}) {
    for (float& element : factor) element = float(random() % 17) - 8;  // small integers keep every sum exact
  }

  const lm::queue queue(lm::device::best(), lm::profiling);
  multiply(queue, a, b, product);  // also starts the device
  const double seconds = multiply(queue, a, b, product).elapsed().count();

  // Freivalds' check: (AB)v = A(Bv) for a random v, at the cost of three products with a vector.
  std::vector<double> v(n);
  for (double& element : v) element = double(1 + random() % 1000);
  example::check(times(product, v) == times(a, times(b, v)), "the product is wrong");
  std::printf("%d x %d on %s: %.3f ms, %.1f GFLOP/s\n", n, n, queue.device().id().c_str(), seconds * 1e3,
              2e-9 * n * n * n / seconds);
} catch (const std::exception& error) {
  return example::report(error);
}
