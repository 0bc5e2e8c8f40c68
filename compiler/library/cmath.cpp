// The functions of <cmath> that return through a pointer or are simple in terms of others.
#include "math.hpp"

namespace lambent::library {
namespace {

template <class T>
T split_exponent(T x, int* exponent) {
  *exponent = x != 0 && is_finite(x) ? ilogb(x) + 1 : 0;
  return ldexp(x, -*exponent);
}

template <class T>
T split_whole(T x, T* whole) {
  *whole = trunc(x);
  return copysign(is_infinite(x) ? T(0) : x - *whole, x);
}

template <class T>
T remainder_and_quotient(T x, T y, int* quotient) {
  T rest = remainder(x, y);
  // C asks for three bits of the quotient, so multiples of 8y can go, exactly. What is left is at most 8y.
  T magnitude = fmod(fabs(x), 8 * fabs(y));
  T bits = rint(magnitude / fabs(y) - (x < 0 ? -rest : rest) / fabs(y));
  int count = is_finite(bits) ? int(bits) : 0;
  *quotient = (x < 0) != (y < 0) ? -count : count;
  return rest;
}

template <class T>
T positive_difference(T x, T y) {
  return x <= y ? T(0) : x - y;
}

int clamped(long exponent) {
  constexpr long beyond_any_range = 1 << 16;
  return int(exponent < -beyond_any_range  ? -beyond_any_range
             : exponent > beyond_any_range ? beyond_any_range
                                           : exponent);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define LAMBENT_DEFINE(T, suffix)                                                              \
  T frexp##suffix(T x, int* exponent) { return split_exponent(x, exponent); }                  \
  T modf##suffix(T x, T* whole) { return split_whole(x, whole); }                              \
  T remquo##suffix(T x, T y, int* quotient) { return remainder_and_quotient(x, y, quotient); } \
  T fdim##suffix(T x, T y) { return positive_difference(x, y); }                               \
  T scalbn##suffix(T x, int exponent) { return ldexp(x, exponent); }                           \
  T scalbln##suffix(T x, long exponent) { return ldexp(x, clamped(exponent)); }                \
  T nearbyint##suffix(T x) { return rint(x); }                                                 \
  T nan##suffix(const char*) { return T(__builtin_nanf("")); }                                 \
  long lround##suffix(T x) { return long(round(x)); }                                          \
  long llround##suffix(T x) { return long(round(x)); }                                         \
  long lrint##suffix(T x) { return long(rint(x)); }                                            \
  long llrint##suffix(T x) { return long(rint(x)); }                                           \
  void sincos##suffix(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
LAMBENT_DEFINE(float, f)
LAMBENT_DEFINE(double, )
}
#undef LAMBENT_DEFINE

}  // namespace lambent::library
