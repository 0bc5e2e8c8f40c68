// Floating-point numbers of 16 bits, for host and device. detail/short_float.hpp has their operations.
#pragma once

#include <lambent/detail/short_float.hpp>

namespace lambent {

// IEEE 754 binary16.
class half : public detail::short_float<half, 10> {
 public:
  using short_float::short_float;
};

// The upper half of a float: its range, with 8 binary digits.
class bfloat16 : public detail::short_float<bfloat16, 7> {
 public:
  using short_float::short_float;
};

namespace detail {

template <class T>
concept half_or_bfloat16 = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

}  // namespace detail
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
  static constexpr half infinity() noexcept { return half::from_bits(0x7c00); }
  static constexpr half quiet_NaN() noexcept { return half::from_bits(0x7e00); }
  static constexpr half signaling_NaN() noexcept { return half::from_bits(0x7d00); }
};

template <>
class std::numeric_limits<lambent::bfloat16> : public std::numeric_limits<float> {
  using bfloat16 = lambent::bfloat16;

 public:
  static constexpr bool is_iec559 = false;
  static constexpr int digits = 8, digits10 = 2, max_digits10 = 4;

  static constexpr bfloat16 min() noexcept { return 0x1p-126F; }
  static constexpr bfloat16 max() noexcept { return 0x1.fep127F; }
  static constexpr bfloat16 lowest() noexcept { return -max(); }
  static constexpr bfloat16 epsilon() noexcept { return 0x1p-7F; }
  static constexpr bfloat16 round_error() noexcept { return 0.5F; }
  static constexpr bfloat16 denorm_min() noexcept { return bfloat16::from_bits(1); }
  static constexpr bfloat16 infinity() noexcept { return bfloat16::from_bits(0x7f80); }
  static constexpr bfloat16 quiet_NaN() noexcept { return bfloat16::from_bits(0x7fc0); }
  static constexpr bfloat16 signaling_NaN() noexcept { return bfloat16::from_bits(0x7fa0); }
};
