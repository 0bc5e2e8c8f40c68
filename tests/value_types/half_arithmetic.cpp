#include "support/helpers.hpp"

#include <array>
#include <cmath>

namespace {

using lm::half;

// Pairs every half with another: of a like size in one case out of two, so that sums cancel and tie.
half partner(int bits) { return half::from_bits(bits % 2 == 0 ? bits * 40503 >> 3 : bits ^ (bits * 77 & 0x8fff)); }

TEST(HalfArithmetic, IsCorrectlyRounded) {
  std::vector<std::array<half, 4>> got(65536);
  lm::parallel_for(got.size(), [&](int bits) {
    const half a = half::from_bits(bits), b = partner(bits & 0x7fff);
    got[bits] = {a + b, a - b, a * b, a / b};
  });
  for (int bits = 0; bits < 65536; ++bits) {
    const double a = half::from_bits(bits), b = partner(bits & 0x7fff);
    const half wanted[] = {a + b, a - b, a * b, a / b};
    for (int k = 0; k < 4; ++k) {
      if (std::isnan(wanted[k]) && std::isnan(got[bits][k])) continue;
      ASSERT_EQ(got[bits][k].bits(), wanted[k].bits()) << a << " " << "+-*/"[k] << " " << b;
    }
  }
}

TEST(HalfArithmetic, ComparesAsFloatsDo) {
  const std::vector<float> values{-INFINITY, -2, -0x1p-24f, -0.f, 0, 0x1p-24f, 1, 65504, INFINITY, NAN};
  const std::vector<half> halves(values.begin(), values.end());
  auto compare = [](auto a, auto b) { return std::array{(a < b), a <= b, a == b, a != b, a >= b, (a > b)}; };
  const int n = int(values.size());
  std::vector<std::array<bool, 6>> got(n * n);
  lm::parallel_for(lm::range{n, n}, [&](int i, int j) { got[i * n + j] = compare(halves[i], halves[j]); });
  for (int i = 0; i < n * n; ++i) EXPECT_EQ(got[i], compare(values[i / n], values[i % n])) << i;
}

TEST(HalfArithmetic, MixesWithFloatsCapturesAndMaths) {
  const half scale = 0.5f;
  lm::buffer<half> values(std::vector<half>{4, 9, 16});
  lm::parallel_for(values.size(), [=](int i) { values[i] += std::sqrt(values[i]) * scale + i; });
  EXPECT_EQ(values.to_vector(), (std::vector<half>{5, 11.5f, 20}));
}

}  // namespace
