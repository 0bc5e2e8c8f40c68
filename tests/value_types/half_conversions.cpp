// Every half, and both sides of every rounding boundary. Values travel as bits, so that this holds under -ffast-math.
#include "support/helpers.hpp"

#include <bit>
#include <cmath>

namespace {

constexpr int sign = 0x8000, infinity = 0x7c00;

// By the format's definition. Infinity counts as 65536, which is where rounding puts it.
double magnitude_of(int bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

// CUDA's instructions give one NaN for all.
bool keeps_bits_of_nans() { return !lm::default_queue().device().id().starts_with("cuda"); }

template <class Real, class Bits>
void expect_rounding_to_nearest_even() {
  using limits = std::numeric_limits<Real>;
  constexpr Bits real_sign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr Bits real_infinity = real_sign - (Bits{1} << (limits::digits - 1));
  std::vector<Bits> inputs;
  std::vector<int> wanted;
  auto add = [&](Bits input, int result) {
    inputs.insert(inputs.end(), {input, input | real_sign});
    wanted.insert(wanted.end(), {result, result | sign});
  };
  for (int low = 0; low < infinity; ++low) {
    const Bits tie = std::bit_cast<Bits>(Real((magnitude_of(low) + magnitude_of(low + 1)) / 2));
    add(std::bit_cast<Bits>(Real(magnitude_of(low))), low);
    add(tie - 1, low);
    add(tie, low + low % 2);
    add(tie + 1, low + 1);
  }
  for (Real tiny = limits::min(); tiny < Real(0x1p-25); tiny *= 2) add(std::bit_cast<Bits>(tiny) + 1, 0);
  for (Real huge = limits::max(); huge > 65536; huge /= 2) add(std::bit_cast<Bits>(huge), infinity);
  add(1, 0);
  add(real_infinity, infinity);
  add(real_infinity + 1, 0x7e00);  // a NaN whose whole payload is dropped
  add(real_sign - 1, 0x7fff);

  std::vector<lm::half> got(inputs.size());
  lm::parallel_for(inputs.size(), [&](int i) { got[i] = __builtin_bit_cast(Real, inputs[i]); });
  const bool nans_may_differ = !keeps_bits_of_nans();
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (nans_may_differ && (got[i].bits() & ~sign) > infinity && (wanted[i] & ~sign) > infinity) continue;
    ASSERT_EQ(got[i].bits(), wanted[i]) << "of " << std::hex << inputs[i];
  }
}

TEST(HalfConversion, RoundsFloatsToNearestEven) { expect_rounding_to_nearest_even<float, std::uint32_t>(); }

// A detour through float would turn the neighbours of each tie into the tie.
TEST(HalfConversion, RoundsDoublesOnce) {
  if (!lm::device::best().info().has_double) GTEST_SKIP();
  expect_rounding_to_nearest_even<double, std::uint64_t>();
}

TEST(HalfConversion, WidensEveryHalfExactly) {
  std::vector<std::uint32_t> got(65536);
  lm::parallel_for(got.size(), [&](int bits) {
    got[bits] = __builtin_bit_cast(std::uint32_t, static_cast<float>(lm::half::from_bits(bits)));
  });
  const bool nans_may_differ = !keeps_bits_of_nans();
  for (std::uint32_t bits = 0; bits < got.size(); ++bits) {
    if (nans_may_differ && (bits & ~sign) > infinity && (got[bits] & 0x7fffffff) > 0x7f800000) continue;
    const bool is_finite = (bits & infinity) != infinity;
    const std::uint32_t magnitude =
        is_finite ? std::bit_cast<std::uint32_t>(float(magnitude_of(bits))) : 0x7f800000 | (bits & 1023) << 13;
    ASSERT_EQ(got[bits], (bits & sign) << 16 | magnitude) << "of " << std::hex << bits;
  }
}

}  // namespace
