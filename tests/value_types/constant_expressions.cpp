// What half and vec promise at compile time. Both Clang and g++ compile this file.
#include <lambent/half.hpp>
#include <lambent/vec.hpp>

#include <compare>
#include <limits>
#include <type_traits>

namespace lm = lambent;
using lm::half;
using limits = std::numeric_limits<half>;

static_assert(sizeof(half) == 2 && std::is_trivial_v<half> && half{}.bits() == 0);
static_assert(half(1).bits() == 0x3c00 && half(-2.f).bits() == 0xc000 && half(1. / 3).bits() == 0x3555);
static_assert(half(2049) == 2048 && half(2051U) == 2052 && half(1LL << 40) == limits::infinity());
static_assert((-half(0)).bits() == 0x8000 && -half(0) == half(0) && (half(1) <=> half(2)) < 0);

static_assert(std::is_same_v<decltype(half() * half()), half>);
static_assert(std::is_same_v<decltype(half() * 1.f), float>);
static_assert(std::is_same_v<decltype(1. + half()), double>);
static_assert(std::is_same_v<decltype(half() / 2), float>);
static_assert([] {
  half h = 3;
  h += half(1), h *= 2.5f, h -= 4, h /= 2.;
  const lm::half4 seen{h++, ++h, h--, --h};
  return seen == lm::half4{3, 5, 5, 3};
}());

static_assert(limits::is_specialized && limits::is_signed && !limits::is_integer && limits::digits == 11);
static_assert(limits::max().bits() == 0x7bff && limits::lowest().bits() == 0xfbff && limits::min().bits() == 0x400);
static_assert(limits::denorm_min().bits() == 1 && (half(1) + limits::epsilon()).bits() == 0x3c01);
static_assert(limits::infinity() > limits::max() && limits::quiet_NaN() != limits::quiet_NaN());

template <class Vector, std::size_t bytes>
constexpr bool occupies = sizeof(Vector) == bytes && alignof(Vector) == bytes && std::is_trivial_v<Vector>;
static_assert(occupies<lm::uchar4, 4> && occupies<lm::half2, 4> && occupies<lm::float4, 16> &&
              occupies<lm::long2, 16> && occupies<lm::double16, 128> && occupies<lm::vec<short, 1>, 2>);

constexpr lm::int4 counting{1, 2, 3, 4};
static_assert(counting.x == 1 && counting.y == 2 && counting.z == 3 && counting.w == 4 && counting[2] == 3);
static_assert(lm::int4{} == lm::int4(0) && lm::int4(1) != counting && lm::vec<int, 1>(7).x == 7);
static_assert(counting + counting == 2 * counting && 5 - counting == lm::int4{4, 3, 2, 1} &&
              -counting == ~counting + 1);
static_assert(12 / counting == lm::int4{12, 6, 4, 3} && counting % 2 == (counting & 1));
static_assert((1 << counting >> 1) == lm::int4{1, 2, 4, 8} && ((counting | 1) ^ counting) == lm::int4{0, 1, 0, 1});
static_assert(lm::int4(6) * 0.5 == lm::int4(3) && lm::uchar4(200) + 100 == lm::uchar4(44));
static_assert(lm::int2(lm::float2{1.9f, -1.9f}) == lm::int2{1, -1} && lm::half2{1, 2.5f} * half(2) == lm::half2{2, 5});
static_assert([] {
  lm::float8 v{0, 1, 2, 3, 4, 5, 6, 7};
  v /= v[2];  // the scalar is an element of the target
  v[0] = 9;
  const auto [x, y] = lm::float2{v[0], v[7]};
  return x == 9 && y == 3.5f;
}());

template <class Left, class Right>
concept addable = requires(Left left, Right right) { left + right; };
static_assert(!addable<lm::float4, lm::int4> && !addable<lm::float4, lm::float2>);
static_assert(!std::is_constructible_v<lm::float4, float, float> && !std::is_convertible_v<float, lm::float4>);
