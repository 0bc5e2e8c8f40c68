// Conversions between floating point and the halves of a 128-bit integer's magnitude.
#include "math.hpp"

namespace lambent::library {
namespace {

using Half = unsigned long;

template <class T>
T from_halves(T sign, Half high, Half low) {
  if (high == 0) return sign * T(low);
  int unused = __builtin_clzl(high);
  Half top = unused == 0 ? high : high << unused | low >> (64 - unused);
  // Bits that fall off still decide a tie.
  return sign * ldexp(T(top | Half(low << unused != 0)), 64 - unused);
}

template <class T>
Half high_half(T x) {
  return Half(fabs(x) * T(0x1p-64F));
}

template <class T>
Half low_half(T x) {
  return Half(fabs(x) - T(high_half(x)) * T(0x1p64F));
}

}  // namespace

extern "C" {
float lambent_from_halvesf(float sign, Half high, Half low) { return from_halves(sign, high, low); }
double lambent_from_halves(double sign, Half high, Half low) { return from_halves(sign, high, low); }
Half lambent_high_halff(float x) { return high_half(x); }
Half lambent_high_half(double x) { return high_half(x); }
Half lambent_low_halff(float x) { return low_half(x); }
Half lambent_low_half(double x) { return low_half(x); }
}

}  // namespace lambent::library
