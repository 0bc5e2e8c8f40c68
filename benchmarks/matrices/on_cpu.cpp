// Usage: matmul_on_cpu
// Times lm::matmul on `cpu`, beside OpenBLAS.
#include "../naive/openblas.hpp"
#include "../timing.hpp"

#include <lambent/lambent.hpp>

#include <fmt/format.h>

namespace {

namespace lm = lambent;

constexpr int skipped = 77;

template <class T>
void race(const char* name, int n) {
  std::vector<T> a(n * n), b(n * n), got(n * n), wanted(n * n);
  for (int at = 0; at < n * n; ++at)
    a[at] = T(at % 17 - 8), b[at] = T(at % 13 - 6);  // small integers keep every sum exact
  const lm::queue queue(lm::device::find("cpu"));
  const auto ours = [&] {
    lm::matmul(
        queue, n, n, n, [&](int y, int i) { return a[y * n + i]; }, [&](int i, int x) { return b[i * n + x]; },
        [&](int y, int x, T sum) { got[y * n + x] = sum; });
  };
  const std::function<void()> theirs =
      naive::call_of(naive::Library::product, naive::Operands<T>{n, 0, a, b, wanted, {}, {}});
  ours();
  theirs();
  if (got != wanted) throw std::runtime_error(fmt::format("{} differs from OpenBLAS", name));
  const std::vector<double> times = benchmarks::race({{ours, [] {}}, {theirs, [] {}}}, /*batch=*/2);
  fmt::print("{:<10}{:>6}{:9.1f}{:9.0f}{:9.1f}{:7.2f}\n", name, n, 1e3 * times[0], 2e-9 * n * n * n / times[0],
             1e3 * times[1], times[1] / times[0]);
}

}  // namespace

int main() try {
  if (naive::openblas() == nullptr) {
    fmt::print("skipped: needs OpenBLAS\n");
    return skipped;
  }
  fmt::print("{:<10}{:>6}{:>9}{:>9}{:>9}{:>7}\n", "median ms", "n", "lambent", "GFLOP/s", "OpenBLAS", "speed");
  for (const int n : {1000, 2048}) {
    race<float>("float", n);
    race<double>("double", n);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "matmul_on_cpu: {}\n", error.what());
  return 1;
}
