// The maths functions whose results are exact, from operations that every vector unit has.
#pragma once

#include "math.hpp"

namespace lambent::library::cpu {

template <class T>
struct Format;
template <>
struct Format<float> {
  using Bits = unsigned;
  static constexpr int fraction_bits = 23, bias = 127;
};
template <>
struct Format<double> {
  using Bits = unsigned long;
  static constexpr int fraction_bits = 52, bias = 1023;
};

template <class T>
auto bits_of(T x) {
  return __builtin_bit_cast(typename Format<T>::Bits, x);
}

// For the exponent of a normal number.
template <class T>
T power_of_two(int exponent) {
  return __builtin_bit_cast(T, typename Format<T>::Bits(exponent + Format<T>::bias) << Format<T>::fraction_bits);
}

template <class T>
struct Normal {
  T scaled;
  int exponent;  // that the scaling has taken away
};

// For x >= 0.
template <class T>
Normal<T> normalize(T x) {
  bool is_subnormal = x < power_of_two<T>(1 - Format<T>::bias);
  return {is_subnormal ? x * power_of_two<T>(Format<T>::fraction_bits) : x,
          is_subnormal ? -Format<T>::fraction_bits : 0};
}

template <class T>
int exponent_of(T x) {
  auto [scaled, exponent] = normalize(fabs(x));
  return int(bits_of(scaled) >> Format<T>::fraction_bits) - Format<T>::bias + exponent;
}

template <class T>
int ilogb(T x) {
  return is_infinite(x) ? __INT_MAX__ : fabs(x) > 0 ? exponent_of(x) : -__INT_MAX__ - 1;
}

template <class T>
T logb(T x) {
  return x == 0 ? -infinity<T> : is_finite(x) ? T(exponent_of(x)) : fabs(x);
}

// In three steps. The first two stop short of the subnormal numbers, so that only the last one rounds.
template <class T>
T ldexp(T x, int exponent) {
  constexpr int highest = Format<T>::bias, lowest = 1 - highest;
  auto step = [&] {
    int part = exponent > highest ? highest : exponent < lowest ? lowest + Format<T>::fraction_bits + 1 : 0;
    x *= power_of_two<T>(part);
    exponent -= part;
  };
  step();
  step();
  return x * power_of_two<T>(exponent > highest ? highest : exponent < lowest ? lowest : exponent);
}

template <class T>
T nextafter(T from, T to) {
  using Bits = typename Format<T>::Bits;
  T neighbour = __builtin_bit_cast(T, bits_of(from) + ((from < to) == (from > 0) ? Bits(1) : ~Bits(0)));
  T moved = from == 0 ? copysign(__builtin_bit_cast(T, Bits(1)), to) : neighbour;
  return from == to ? to : __builtin_isunordered(from, to) ? from + to : moved;
}

template <class T>
struct Division {
  T quotient;
  T rest;
  bool is_exact;  // false if the quotient has too many bits, or an operand is not an ordinary number
};

// For operands without a sign. Rounding can make the quotient one too large.
template <class T>
Division<T> divide(T x, T y) {
  T quotient = trunc(x / y), rest = fma(-quotient, y, x);
  bool is_exact = (quotient < power_of_two<T>(Format<T>::fraction_bits)) && is_finite(y);
  return {rest < 0 ? quotient - 1 : quotient, rest < 0 ? rest + y : rest, is_exact};
}

template <class T>
T fmod(T x, T y) {
  Division<T> division = divide(fabs(x), fabs(y));
  if (!division.is_exact) [[unlikely]]
    return library::fmod(x, y);
  return copysign(division.rest, x);
}

template <class T>
T remainder(T x, T y) {
  auto [quotient, rest, is_exact] = divide(fabs(x), fabs(y));
  if (!is_exact) [[unlikely]]
    return library::remainder(x, y);
  T beyond = fabs(y) - rest;
  bool is_odd = trunc(quotient / 2) != quotient / 2;
  return copysign(T(1), x) * ((rest > beyond) || ((rest == beyond) && is_odd) ? -beyond : rest);
}

}  // namespace lambent::library::cpu
