// Every bfloat16, and both sides of every rounding boundary. Values travel as bits, so that this holds under
// -ffast-math.
#include "support/helpers.hpp"

#include <bit>
#include <cmath>

namespace {

constexpr int sign = 0x8000, infinity = 0x7f80;

template <class T, class Bits>
void expect_rounded(const std::vector<std::pair<Bits, int>>& cases) {
  std::vector<lm::bfloat16> got(cases.size());
  lm::parallel_for(cases.size(), [&](int i) { got[i] = __builtin_bit_cast(T, cases[i].first); });
  for (std::size_t i = 0; i < got.size(); ++i)
    ASSERT_EQ(got[i].bits(), cases[i].second) << "of " << std::hex << cases[i].first;
}

// `tie_above` gives the bits of the number halfway to the next bfloat16.
template <class Real, class Bits>
void expect_rounding_to_nearest_even(Bits (*tie_above)(int)) {
  constexpr Bits real_sign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr Bits real_infinity = real_sign - (Bits{1} << (std::numeric_limits<Real>::digits - 1));
  std::vector<std::pair<Bits, int>> cases{
      {0, 0}, {1, 0}, {real_infinity - 1, infinity}, {real_infinity, infinity}, {real_infinity + 1, 0x7fc0}};
  for (int low = 0; low < infinity; ++low) {
    const Bits tie = tie_above(low);
    cases.insert(cases.end(),
                 {{tie - 1, low}, {tie, low + low % 2}, {tie + 1, low + 1}, {(tie + 1) | real_sign, (low + 1) | sign}});
  }
  expect_rounded<Real>(cases);
}

TEST(Bfloat16, RoundsFloatsToNearestEven) {
  expect_rounding_to_nearest_even<float>(+[](int low) { return std::uint32_t(low) << 16 | 0x8000; });
}

TEST(Bfloat16, RoundsDoublesOnce) {
  if (!lm::device::best().info().has_double) GTEST_SKIP();
  expect_rounding_to_nearest_even<double>(+[](int low) {
    const int exponent = low >> 7, fraction = low & 127;
    return std::bit_cast<std::uint64_t>(
        std::ldexp(fraction + (exponent == 0 ? 0.5 : 128.5), std::max(exponent, 1) - 134));
  });
}

TEST(Bfloat16, RoundsIntegersOnce) {
  std::vector<std::pair<std::int64_t, int>> cases{{0, 0}, {INT64_MIN, sign | 190 << 7}, {INT64_MAX, 190 << 7}};
  for (int exponent = 9; exponent < 63; ++exponent) {
    const std::int64_t tie = std::int64_t{257} << (exponent - 8);
    const int low = (127 + exponent) << 7;
    cases.insert(cases.end(), {{tie - 1, low}, {tie, low}, {tie + 1, low + 1}, {-tie - 1, sign | (low + 1)}});
  }
  expect_rounded<std::int64_t>(cases);
}

TEST(Bfloat16, WidensExactly) {
  std::vector<std::uint32_t> got(65536);
  lm::parallel_for(got.size(), [&](int bits) {
    got[bits] = __builtin_bit_cast(std::uint32_t, static_cast<float>(lm::bfloat16::from_bits(bits)));
  });
  for (std::uint32_t bits = 0; bits < got.size(); ++bits) ASSERT_EQ(got[bits], bits << 16);
}

static_assert((lm::bfloat16(256) + lm::bfloat16(1)).bits() == lm::bfloat16(256).bits());
static_assert(std::is_same_v<decltype(lm::bfloat16(1) * lm::half(1)), float>);
static_assert(std::numeric_limits<lm::bfloat16>::max().bits() == infinity - 1);

}  // namespace
