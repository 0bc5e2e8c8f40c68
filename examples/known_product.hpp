// The lambdas on either side of a library's matrix product. The factors are chosen so that the product is known.
#pragma once

#include "example.hpp"

#include <lambent/lambent.hpp>

namespace example {

// Up to here, every sum is exact in a float.
inline constexpr int largest_side = 4096;

struct Matrices {
  lambent::buffer<float, 2> left, right, product;
};

inline Matrices fill_matrices(const lambent::queue& queue, int n) {
  const Matrices m{lambent::buffer<float, 2>(n, n), lambent::buffer<float, 2>(n, n), lambent::buffer<float, 2>(n, n)};
  lambent::parallel_for(queue, lambent::range{n, n}, [=](int row, int column) {
    m.left(row, column) = column <= row ? 1 : 0;
    m.right(row, column) = float(column);
  });
  return m;
}

inline void check_product(const lambent::queue& queue, int n, const Matrices& m) {
  bool is_wrong = false;
  lambent::parallel_for(queue, lambent::range{n, n}, [&](int row, int column) {
    if (m.product(row, column) != float((row + 1) * column)) is_wrong = true;
  });
  check(!is_wrong, "the product is wrong");
  const lambent::queue_stats stats = queue.stats();
  const std::size_t moved = stats.bytes_to_device + stats.bytes_to_host;
  check(moved <= 2 * sizeof is_wrong, "a matrix was copied");
  std::printf("Multiplied %d x %d on %s, and copied %zu bytes\n", n, n, queue.device().info().name.c_str(), moved);
}

}  // namespace example
