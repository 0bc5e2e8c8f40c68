#include "agreement.hpp"

#include <algorithm>
#include <bit>
#include <compare>

namespace {

// Half of the pairs hold a limit of the type.
template <class T>
T operand(int seed, int kind) {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {0, 1, T(-1), Limits::min(), Limits::max()};
  return kind < 5 ? edges[kind] : T(noise(seed));
}

template <class T>
class Integers : public testing::Test {};
using Widths = testing::Types<std::int8_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(Integers, Widths);

TYPED_TEST(Integers, Operations) {
  using T = TypeParam;
  using Unsigned = std::make_unsigned_t<T>;
  expect_same([](int i) {
    const T a = operand<T>(i, i % 16), b = operand<T>(~i, i / 16);
    const T divisor = b == 0 || b == T(-1) ? 3 : b;
    const int count = i % (8 * sizeof(T));
    const auto bits = Unsigned(a);
    T sum, difference, product;
    const bool sum_wraps = __builtin_add_overflow(a, b, &sum);
    const bool difference_wraps = __builtin_sub_overflow(a, b, &difference);
    const bool product_wraps = __builtin_mul_overflow(a, b, &product);
    return results(sum, difference, product, sum_wraps, difference_wraps, product_wraps, a / divisor, a % divisor,
                   a >> count, T(bits << count), T(~a & b),
                   a<b, std::min(a, b), std::max(a, b), std::popcount(bits), std::countl_zero(bits),
                       std::countr_zero(bits), std::rotl(bits, i), std::rotr(bits, i), std::bit_floor(bits), bits>
                           Unsigned(b)
                       ? bits - Unsigned(b)
                       : 0,
                   std::bit_cast<std::uint32_t>(float(a)));
  });
}

// LLVM 19's loop vectoriser gets these wrong. A group of one item leaves the loop to it.
TEST(Division, UnderAConditionGivesAnIndexThatAllShare) {
  const std::vector<unsigned> table{10, 20, 30, 40, 50, 60, 70};
  const unsigned key = 1003, length = table.size();
  std::vector<unsigned> is_wanted(item_count), expected(item_count), by_items(item_count), by_loop(item_count);
  for (int i = 3; i < item_count; i += 8) {
    is_wanted[i] = 1;
    expected[i] = 30;
  }
  const auto look_up = [&](std::vector<unsigned>& out, std::size_t i) {
    if (is_wanted[i] != 0) out[i] = table[key % length];
  };
  lm::parallel_for(item_count, [&](int i) { look_up(by_items, i); });
  lm::parallel_for(lm::nd_range{1, 1}, [&](lm::item<1, 1>) {
    for (std::size_t i = 0; i < by_loop.size(); ++i) look_up(by_loop, i);
  });
  EXPECT_EQ(by_items, expected);
  EXPECT_EQ(by_loop, expected);
}

TEST(IntegerBits, Reorderings) {
  expect_same([](int i) {
    const std::uint64_t a = noise(i), b = noise(a);
    const int count = i % 63 + 1;
    return results(__builtin_bswap16(a), __builtin_bswap32(a), __builtin_bswap64(a), __builtin_bitreverse8(a),
                   __builtin_bitreverse64(a), a << count | b >> (64 - count), std::abs(std::int16_t(a)));
  });
}

TEST(IntegerBits, SaturationAndThreeWayComparison) {
  expect_same([](int i) {
    const auto a = operand<std::int64_t>(i, i % 16), b = operand<std::int64_t>(~i, i / 16);
    const auto order = a <=> b;
    const _BitInt(40) odd = a;
    return results(__builtin_elementwise_add_sat(a, b), __builtin_elementwise_sub_sat(int(a), int(b)),
                   __builtin_elementwise_add_sat(unsigned(a), unsigned(b)),
                   __builtin_elementwise_sub_sat(odd, _BitInt(40)(b)), __builtin_elementwise_abs(odd | 1),
                   order < 0 ? -1 : order > 0, __builtin_popcountg(__uint128_t(a) * b),
                   __builtin_clzg(__uint128_t(a) * b, 128), __builtin_ctzg(__uint128_t(a) << i % 128, 128));
  });
}

// The assembler for NVIDIA's GPUs has lost such negations.
TEST(IntegerExtremes, KeepANegatedValue) {
  for (const int limit : {-70, 9}) {
    expect_same([limit, brief = short(limit)](int i) {
      const int a = int(noise(i) % 200) - 100, b = int(noise(~i) % 200) - 100;
      return results(std::max(std::max(-limit, a), b), std::min(std::min(-limit, b), a ^ 5),
                     std::max<short>(std::max<short>(short(-brief), short(a + 1)), short(b + 2)));
    });
    expect_same([limit, length = limit + 90](int i) {
      std::uint32_t sum = 0;
      for (int j = std::min(i + limit, length - 1); j >= std::max(i - limit, 0); --j) sum = sum / 2 + noise(j);
      return results(sum);
    });
  }
}

TEST(IntegerProducts, GiveAnyWordOfTheWhole) {
  expect_same([factor = std::uint32_t(noise(7))](int i) {
    const auto a = std::uint32_t(noise(i)), b = std::uint32_t(noise(i) >> 32);
    const std::uint64_t product = std::uint64_t{a} * b, again = std::uint64_t{std::uint32_t(product) * factor} * b;
    const std::int64_t signed_product = std::int64_t{int(a)} * int(b), mixed = std::int64_t{int(a)} * factor;
    std::uint32_t sum = 0;
    for (std::uint32_t step = factor - i % 3; step != factor + 3; ++step) sum += std::uint64_t{a} * step >> 32;
    for (std::uint32_t step = 0; step < factor % 50; ++step) sum ^= std::uint64_t{sum + a} * step >> 32;
    return results<std::uint32_t>(product, product >> 32, product >> 7, product >> 45, (again >> 32) ^ product,
                                  signed_product >> 16, signed_product >> 32, signed_product >> 40,
                                  std::int64_t{int(b)} * int(factor) >> 31, mixed >> 32, (product + again) >> 32,
                                  std::uint8_t(again >> 30), sum);
  });
}

// The optimiser replaces these loops with formulas in 33 and 65 bits.
TEST(OddIntegers, ClosedFormsOfLoops) {
  expect_same([](int i) {
    unsigned narrow = 0;
    std::uint64_t wide = 0;
    for (unsigned k = 0; k < unsigned(i) * 3; ++k) narrow += k * k;
    for (std::uint64_t k = 0; k < noise(i) % 500; ++k) wide += k * k * k;
    return results(narrow, wide);
  });
}

template <int width>
void expect_arithmetic_in() {
  using Signed = _BitInt(width);
  using Unsigned = unsigned _BitInt(width);
  expect_same([](int i) {
    auto draw = [](int seed) { return Unsigned(__uint128_t(noise(seed)) << 64 | noise(~seed)); };
    auto digest = [](Unsigned value) { return noise(std::uint64_t(value)) + std::uint64_t(value >> (width / 2)); };
    const Unsigned a = draw(i), b = draw(i + 999) >> i % (width - 2) | 2;
    return results(digest(a + b), digest(a - b), digest(a * b), digest(a / b), digest(Signed(a) % Signed(b)),
                   digest(a << i % width), digest(Signed(a) >> i % width), a < b, Signed(a) < Signed(b),
                   std::bit_cast<std::uint32_t>(float(Signed(b))), std::bit_cast<std::uint64_t>(double(a)),
                   digest(Signed(double(Signed(a) >> 1))));
  });
}

TEST(OddIntegers, Of24Bits) { expect_arithmetic_in<24>(); }
TEST(OddIntegers, Of65Bits) { expect_arithmetic_in<65>(); }
TEST(OddIntegers, Of128Bits) { expect_arithmetic_in<128>(); }

}  // namespace
