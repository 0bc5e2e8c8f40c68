// The commonest maths functions: a reduction of the argument to a short interval, and a polynomial there.
#pragma once

#include "cpu_exact.hpp"
#include "cpu_polynomials.hpp"

namespace lambent::library::cpu {

inline constexpr double log2_e = 0x1.71547652b82fep0;
template <class T>
inline constexpr T ln2_high = T(0x1.62e42fefa39efp-1);
template <class T>
inline constexpr T ln2_low = T((0x1.62e42fefa39efp-1 - ln2_high<T>)+0x1.abc9e3b39803fp-56);

// Added to a small number, this rounds it to an integer, which then stands in the low bits.
template <class T>
inline constexpr T shifter = T(3UL << (Format<T>::fraction_bits - 1));

// NaN stays.
template <class T>
T clamp(T x, T limit) {
  x = x > limit ? limit : x;
  return x < -limit ? -limit : x;
}

// e^r * 2^n, where `shifted` is n + shifter. The power comes in two halves, since it may not be a normal number.
template <class T>
T scaled_exp(T r, T shifted) {
  T tail;
  if constexpr (sizeof(T) == sizeof(float))
    tail = evaluate(exp_float, r);
  else
    tail = evaluate(exp_double, r);
  T power = fma(fma(tail, r, T(1)), r, T(1));
  constexpr int fraction_bits = Format<T>::fraction_bits;
  auto whole = bits_of(shifted) << fraction_bits, half = bits_of(shifted) >> 1 << fraction_bits;
  return __builtin_bit_cast(T, bits_of(power) + (whole - half)) * __builtin_bit_cast(T, half + bits_of(T(1)));
}

// Beyond this power of two every result is zero or infinite.
template <class T>
inline constexpr T exponent_limit = T(1.5 * Format<T>::bias);

template <class T>
T exp(T x) {
  T bounded = clamp(x, exponent_limit<T> * ln2_high<T>);
  T shifted = fma(bounded, T(log2_e), shifter<T>), n = shifted - shifter<T>;
  T result = scaled_exp(fma(n, -ln2_low<T>, fma(n, -ln2_high<T>, bounded)), shifted);
  return is_nan(x) ? x : result;
}

template <class T>
T exp2(T x) {
  T bounded = clamp(x, exponent_limit<T>);
  T shifted = bounded + shifter<T>;
  T result = scaled_exp((bounded - (shifted - shifter<T>)) * ln2_high<T>, shifted);
  return is_nan(x) ? x : result;
}

// Returns combine(n, ln(m)), where x = m * 2^n and m is near 1.
template <class T>
T logarithm(T x, auto combine) {
  constexpr int fraction_bits = Format<T>::fraction_bits;
  auto [scaled, exponent] = normalize(x);
  auto lowest = bits_of(T(0x1.6a09e667f3bcdp-1)), moved = bits_of(scaled) + (bits_of(T(1)) - lowest);
  T f = __builtin_bit_cast(T, (moved & (bits_of(power_of_two<T>(1 - Format<T>::bias)) - 1)) + lowest) - 1;
  T n = __builtin_bit_cast(T, (moved >> fraction_bits) + bits_of(shifter<T>)) -
        (shifter<T> + Format<T>::bias - (exponent != 0 ? -fraction_bits : 0));
  T of_fraction;
  if constexpr (sizeof(T) == sizeof(float)) {
    of_fraction = fma(evaluate(log_float, f), f * f, f);
  } else {
    T s = f / (2 + f);
    of_fraction = fma(s, fma(evaluate(log_double, s * s), s * s, -f), f);
  }
  T unusual = x == 0 ? -infinity<T> : x < 0 ? T(__builtin_nanf("")) : x;
  T usual = combine(n, of_fraction);
  return (x > 0) && (x < infinity<T>) ? usual : unusual;
}

template <class T>
T log(T x) {
  return logarithm(x, [](T n, T rest) { return fma(n, ln2_high<T>, rest); });
}

template <class T>
T log2(T x) {
  return logarithm(x, [](T n, T rest) { return fma(rest, T(log2_e), n); });
}

// From here on, three floats hold too few bits of pi.
inline constexpr float large_angle = 0x1p15F;
inline constexpr float inverse_pi = 0x1.45f306p-2F;

// sin(x - turns * pi), with its sign changed if the low bit of `shifted` is set.
inline float reduced_sine(float x, float turns, float shifted) {
  float r = fma(turns, 0x1.ee59dap-49F, fma(turns, 0x1.777a5cp-24F, fma(turns, -0x1.921fb6p1F, x)));
  float sine = fma(evaluate(sine_float, r * r), r * r * r, r);
  return __builtin_bit_cast(float, bits_of(sine) ^ bits_of(shifted) << 31);
}

inline float sin(float x) {
  float shifted = fma(fabs(x), inverse_pi, shifter<float>);
  float sine = reduced_sine(fabs(x), shifted - shifter<float>, shifted);
  if (fabs(x) >= large_angle) [[unlikely]]
    return library::sin(x);
  return __builtin_bit_cast(float, bits_of(sine) ^ (bits_of(x) & bits_of(-0.F)));
}

inline float cos(float x) {
  float shifted = fma(fabs(x), inverse_pi, 0.5F) + shifter<float>;
  float cosine = reduced_sine(fabs(x), shifted - shifter<float> - 0.5F, shifted);
  if (fabs(x) >= large_angle) [[unlikely]]
    return library::cos(x);
  return cosine;
}

}  // namespace lambent::library::cpu
