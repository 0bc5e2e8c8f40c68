// Times the matrix product of sgemm.hpp, which comes close to a vendor's library.
// Usage: scripts/run examples/sgemm.cpp [SIDE / 256]
#include "sgemm.hpp"

#include "example.hpp"

#include <random>
#include <vector>

namespace lm = lambent;

std::vector<double> times(const sgemm::Matrix& matrix, const std::vector<double>& vector) {
  const auto fours = matrix.read();
  const std::size_t n = vector.size();
  std::vector<double> result(n);
  for (std::size_t i = 0; i < n * n; ++i) result[i / n] += fours[i / 4][i % 4] * vector[i % n];
  return result;
}

int main(int argc, char** argv) try {
  const int n = sgemm::granule * example::size_argument(argc, argv, "the side of the matrices, in units of 256", 4, 64);
  std::minstd_rand random;
  const sgemm::Matrix a(n, n / 4), b(n, n / 4), product(n, n / 4);
  for (const sgemm::Matrix& factor : {a, b}) {
    for (lm::float4& four : factor) {
      for (int k = 0; k < 4; ++k) four[k] = float(random() % 17) - 8;  // small integers keep every sum exact
    }
  }

  const lm::queue queue(lm::device::best(), lm::profiling);
  sgemm::multiply(queue, a, b, product);  // also starts the device
  const double seconds = sgemm::multiply(queue, a, b, product).elapsed().count();

  std::vector<double> v(n);
  for (double& element : v) element = double(1 + random() % 1000);
  example::check(times(product, v) == times(a, times(b, v)), "the product is wrong");
  std::printf("%d x %d on %s: %.3f ms, %.1f GFLOP/s\n", n, n, queue.device().id().c_str(), seconds * 1e3,
              2e-9 * n * n * n / seconds);
} catch (const std::exception& error) {
  return example::report(error);
}
