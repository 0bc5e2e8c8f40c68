// IEEE 754 binary16, for host and device.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace lambent {
namespace detail {

inline constexpr std::uint16_t half_sign = 0x8000, half_infinity = 0x7c00, half_quiet_nan = 0x7e00;
inline constexpr int half_fraction_bits = 10, half_bias = 15;

// Rounds the bits of a float or a double to nearest, ties to even. Integer arithmetic keeps the result independent of
// -ffast-math, flush-to-zero and the rounding mode.
template <class Source, class Bits>
constexpr std::uint16_t round_to_half(Bits bits) {
  constexpr int fraction_bits = std::numeric_limits<Source>::digits - 1;
  constexpr int bias = std::numeric_limits<Source>::max_exponent - 1;
  constexpr int dropped = fraction_bits - half_fraction_bits;
  constexpr int vanishing = half_fraction_bits + 2;  // this many binades below the normal range, all rounds to zero
  constexpr Bits leading_one = Bits{1} << fraction_bits, infinity = leading_one * (2 * bias + 1);

  const Bits magnitude = bits & (~Bits{0} >> 1), fraction = bits & (leading_one - 1);
  const int below_normal = bias - half_bias + 1 - static_cast<int>(magnitude >> fraction_bits);
  const bool is_normal = below_normal <= 0;
  // A normal number keeps its exponent above its fraction, so that rounding carries into it.
  const Bits unrounded = is_normal ? magnitude - leading_one * (bias - half_bias) : leading_one | fraction;
  const int shift = dropped + (is_normal ? 0 : below_normal < vanishing ? below_normal : vanishing);
  const Bits rounded = (unrounded + (Bits{1} << (shift - 1)) - 1 + ((unrounded >> shift) & 1)) >> shift;

  const Bits number = rounded < half_infinity ? rounded : half_infinity;
  const Bits sign = (bits >> (8 * sizeof(Bits) - 16)) & half_sign;
  return static_cast<std::uint16_t>(sign | (magnitude > infinity ? half_quiet_nan | (fraction >> dropped) : number));
}

// The bits of the equal float.
constexpr std::uint32_t widen_half(std::uint32_t bits) {
  constexpr std::uint32_t rebias = (127 - half_bias) << 23;
  const std::uint32_t magnitude = bits & (half_sign - 1);
  const std::uint32_t normal = (magnitude << 13) + (magnitude < half_infinity ? rebias : 2 * rebias);
  // The product is exact, and no operand of it is a denormal float.
  const auto denormal = __builtin_bit_cast(std::uint32_t, static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  return (bits & half_sign) << 16 | (magnitude >> half_fraction_bits == 0 ? denormal : normal);
}

}  // namespace detail

// Converts to and from float implicitly. Arithmetic on two halves gives the correctly rounded half; comparisons,
// <cmath> and arithmetic with other types work on the equal float. As with float, `half h;` is uninitialised.
class half {
  // Keeps `h + 1.f` from being ambiguous, as it would be if both operands could convert.
  template <class T>
  static constexpr bool is_half = std::is_same_v<T, half>;

 public:
  half() = default;
  // By reference, since under -ffast-math Clang assumes that an argument passed by value is finite.
  constexpr half(const float& value) : bits_(detail::round_to_half<float>(__builtin_bit_cast(std::uint32_t, value))) {}
  constexpr half(const double& value)
      : bits_(detail::round_to_half<double>(__builtin_bit_cast(std::uint64_t, value))) {}
  // An integer that a float cannot hold exactly overflows a half anyway.
  template <class Integer>
    requires std::is_integral_v<Integer>
  constexpr half(Integer value) : half(static_cast<float>(value)) {}

  constexpr operator float() const { return __builtin_bit_cast(float, detail::widen_half(bits_)); }

  static constexpr half from_bits(std::uint16_t bits) {
    half value{};
    value.bits_ = bits;
    return value;
  }
  constexpr std::uint16_t bits() const { return bits_; }

  constexpr half operator+() const { return *this; }
  constexpr half operator-() const { return from_bits(bits_ ^ detail::half_sign); }

  // A float has more than twice a half's digits, so rounding twice gives the same as rounding once.
  template <class T>
    requires is_half<T>
  friend constexpr half operator+(T left, T right) {
    return float(left) + float(right);
  }
  template <class T>
    requires is_half<T>
  friend constexpr half operator-(T left, T right) {
    return float(left) - float(right);
  }
  template <class T>
    requires is_half<T>
  friend constexpr half operator*(T left, T right) {
    return float(left) * float(right);
  }
  template <class T>
    requires is_half<T>
  friend constexpr half operator/(T left, T right) {
    return float(left) / float(right);
  }

  constexpr half& operator+=(auto other) { return *this = *this + other; }
  constexpr half& operator-=(auto other) { return *this = *this - other; }
  constexpr half& operator*=(auto other) { return *this = *this * other; }
  constexpr half& operator/=(auto other) { return *this = *this / other; }

  constexpr half& operator++() { return *this += 1; }
  constexpr half& operator--() { return *this -= 1; }
  constexpr half operator++(int) {
    const half before = *this;
    ++*this;
    return before;
  }
  constexpr half operator--(int) {
    const half before = *this;
    --*this;
    return before;
  }

 private:
  std::uint16_t bits_;
};

}  // namespace lambent

// What is not listed, such as the radix and the rounding style, is as for float.
template <>
class std::numeric_limits<lambent::half> : public std::numeric_limits<float> {
  using half = lambent::half;

 public:
  static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
  static constexpr int min_exponent = -13, min_exponent10 = -4, max_exponent = 16, max_exponent10 = 4;

  static constexpr half min() noexcept { return 0x1p-14F; }
  static constexpr half max() noexcept { return 65504; }
  static constexpr half lowest() noexcept { return -max(); }
  static constexpr half epsilon() noexcept { return 0x1p-10F; }
  static constexpr half round_error() noexcept { return 0.5F; }
  static constexpr half denorm_min() noexcept { return 0x1p-24F; }
  static constexpr half infinity() noexcept { return half::from_bits(lambent::detail::half_infinity); }
  static constexpr half quiet_NaN() noexcept { return half::from_bits(lambent::detail::half_quiet_nan); }
  static constexpr half signaling_NaN() noexcept { return half::from_bits(lambent::detail::half_infinity | 0x100); }
};
