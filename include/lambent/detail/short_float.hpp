// What the floating-point types of 16 bits have in common.
#pragma once

#include <lambent/detail/hints.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace lambent::detail {

// Converts to and from float implicitly. Arithmetic on two of a type is correctly rounded; comparisons, <cmath> and
// arithmetic with other types work on the equal float. As with float, a plain declaration leaves it uninitialised.
template <class Self, int FractionBits>
class short_float {
  // Keeps `h + 1.f` from being ambiguous, as it would be if both operands could convert.
  template <class T>
  static constexpr bool is_self = std::is_same_v<T, Self>;

  static constexpr std::uint16_t sign = 0x8000, infinity = (sign - 1) >> FractionBits << FractionBits;
  static constexpr int bias = infinity >> (FractionBits + 1);

 public:
  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): inherited constructors keep their access
  short_float() = default;
  // By reference, since under -ffast-math Clang assumes that an argument passed by value is finite.
  constexpr short_float(const float& value) : bits_(narrow(__builtin_bit_cast(std::uint32_t, value))) {}
  constexpr short_float(const double& value) : bits_(round<double>(__builtin_bit_cast(std::uint64_t, value))) {}
  template <class Integer>
    requires std::is_integral_v<Integer>
  constexpr short_float(Integer value) : short_float(to_float(value)) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  constexpr operator float() const { return __builtin_bit_cast(float, widen(bits_)); }

  static constexpr Self from_bits(std::uint16_t bits) {
    Self value{};
    value.bits_ = bits;
    return value;
  }
  constexpr std::uint16_t bits() const { return bits_; }

  constexpr Self operator+() const { return self(); }
  constexpr Self operator-() const { return from_bits(bits_ ^ sign); }

  // A float has more than twice its digits, so rounding twice gives the same as rounding once.
  template <class T>
    requires is_self<T>
  friend constexpr Self operator+(T left, T right) {
    return float(left) + float(right);
  }
  template <class T>
    requires is_self<T>
  friend constexpr Self operator-(T left, T right) {
    return float(left) - float(right);
  }
  template <class T>
    requires is_self<T>
  friend constexpr Self operator*(T left, T right) {
    return float(left) * float(right);
  }
  template <class T>
    requires is_self<T>
  friend constexpr Self operator/(T left, T right) {
    return float(left) / float(right);
  }

  constexpr Self& operator+=(auto other) { return self() = self() + other; }
  constexpr Self& operator-=(auto other) { return self() = self() - other; }
  constexpr Self& operator*=(auto other) { return self() = self() * other; }
  constexpr Self& operator/=(auto other) { return self() = self() / other; }

  constexpr Self& operator++() { return self() += 1; }
  constexpr Self& operator--() { return self() -= 1; }
  constexpr Self operator++(int) {
    const Self before = self();
    ++*this;
    return before;
  }
  constexpr Self operator--(int) {
    const Self before = self();
    --*this;
    return before;
  }

 private:
  constexpr Self& self() { return static_cast<Self&>(*this); }
  constexpr const Self& self() const { return static_cast<const Self&>(*this); }

  // Rounds the bits of a float or a double to nearest, ties to even. Integer arithmetic keeps the result independent of
  // -ffast-math, flush-to-zero and the rounding mode.
  template <class Source, class Bits>
  static constexpr std::uint16_t round(Bits bits) {
    constexpr int source_fraction = std::numeric_limits<Source>::digits - 1;
    constexpr int source_bias = std::numeric_limits<Source>::max_exponent - 1;
    constexpr int dropped = source_fraction - FractionBits;
    constexpr int vanishing = FractionBits + 2;  // this many binades below the normal range, all rounds to zero
    constexpr Bits leading_one = Bits{1} << source_fraction, source_infinity = leading_one * (2 * source_bias + 1);
    constexpr Bits quiet_nan = infinity | 1 << (FractionBits - 1);

    const Bits magnitude = bits & (~Bits{0} >> 1), fraction = bits & (leading_one - 1);
    const int below_normal = source_bias - bias + 1 - static_cast<int>(magnitude >> source_fraction);
    const bool keeps_exponent = source_bias == bias || below_normal <= 0;
    // The exponent stays above the fraction, so that rounding carries into it.
    const Bits unrounded = keeps_exponent ? magnitude - leading_one * (source_bias - bias) : leading_one | fraction;
    const int shift = dropped + (keeps_exponent ? 0 : below_normal < vanishing ? below_normal : vanishing);
    const Bits rounded = (unrounded + (Bits{1} << (shift - 1)) - 1 + ((unrounded >> shift) & 1)) >> shift;

    const Bits number = rounded < infinity ? rounded : infinity;
    const Bits its_sign = (bits >> (8 * sizeof(Bits) - 16)) & sign;
    return static_cast<std::uint16_t>(its_sign |
                                      (magnitude > source_infinity ? quiet_nan | (fraction >> dropped) : number));
  }

  static constexpr std::uint32_t converted(conversion kind, std::uint32_t source, std::uint32_t result) {
    return std::is_constant_evaluated() ? result : lambent_converted(kind, source, result);
  }

  static constexpr std::uint16_t narrow(std::uint32_t bits) {
    return static_cast<std::uint16_t>(
        converted(bias == 127 ? float_to_bfloat16 : float_to_half, bits, round<float>(bits)));
  }

  // The digits that a float has no room for leave a trace in its last, so that rounding again is right.
  template <class Integer>
  static constexpr float to_float(Integer value) {
    constexpr int digits = std::numeric_limits<float>::digits;
    if constexpr (bias < digits || std::numeric_limits<Integer>::digits <= digits) {
      return static_cast<float>(value);
    } else {
      using Magnitude = std::make_unsigned_t<Integer>;
      const bool is_negative = std::is_signed_v<Integer> && !(value > 0) && value != 0;
      const Magnitude magnitude = is_negative ? Magnitude{0} - Magnitude(value) : Magnitude(value);
      Magnitude excess = magnitude >> digits;
      for (unsigned shift = 1; shift < 8 * sizeof excess; shift *= 2) excess |= excess >> shift;
      const auto exact = static_cast<float>((magnitude & ~excess) | ((magnitude & excess) != 0 ? excess + 1 : 0));
      return is_negative ? -exact : exact;
    }
  }

  // The bits of the equal float.
  static constexpr std::uint32_t widen(std::uint32_t bits) {
    if constexpr (bias == 127) {
      return bits << 16;
    } else {
      constexpr std::uint32_t rebias = (127 - bias) << 23;
      constexpr float least = 1.F / (1 << (bias + FractionBits - 1));
      const std::uint32_t magnitude = bits & (sign - 1);
      const std::uint32_t normal = (magnitude << (23 - FractionBits)) + (magnitude < infinity ? rebias : 2 * rebias);
      // The product is exact, and no operand of it is a denormal float.
      const auto denormal = __builtin_bit_cast(std::uint32_t, static_cast<float>(static_cast<int>(magnitude)) * least);
      return converted(half_to_float, bits, (bits & sign) << 16 | (magnitude >> FractionBits == 0 ? denormal : normal));
    }
  }

  std::uint16_t bits_;
};

}  // namespace lambent::detail
