// Built with -ffast-math, under which the optimiser contracts, reassociates and introduces powi.
#include "agreement.hpp"

TEST(FastMath, StaysNearTheLoop) {
  expect_close(4096, 1, [](int i) {
    const float x = float(i + 1) / 200, y = float(i % 17) / 8;
    return results<float>(x * y + 3, x * x - y, y - x * 7, std::pow(x, 5.f), __builtin_powif(x, i % 4),
                          1 / std::sqrt(x), std::exp(x) / (y + 1));
  });
}
