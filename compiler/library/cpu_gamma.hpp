// The gamma functions, which libmvec lacks. An argument is n + t with a whole n and |t| <= 1/2, and gamma(x + 1) is
// x gamma(x), so a polynomial in t and a product give the rest.
#pragma once

#include "cpu_elementary.hpp"

namespace lambent::library::cpu {

// (t + first) ... (t + last). Each factor is exact, and the roundings of the product are made up at the end.
inline double rising_product(double t, double first, double last) {
  double product = 1, error = 0;
  for (; first <= last; ++first) {
    double factor = t + first, next = product * factor;
    error = fma(error, factor, fma(product, factor, -next));
    product = next;
  }
  return product + error;
}

inline double tgamma(double x) {
  double n = rint(x), t = x - n;
  if (!(fabs(x) < 170) || ((t == 0) && (n <= 0))) [[unlikely]]
    return library::tgamma(x);
  double reciprocal = fma(evaluate(reciprocal_gamma, t), t, 1.0);
  double product = rising_product(t, n < 1 ? n : 1, n < 1 ? 0 : n - 1);
  return n < 1 ? 1 / reciprocal / product : product / reciprocal;
}

// Near its zeros below -2 only many more digits would do.
inline double lgamma(double x) {
  if (!((x > 0) && (x < 0x1p1000))) [[unlikely]]
    return library::lgamma(x);
  constexpr double half_log_two_pi_less_half = 0.4189385332046727;
  double n = rint(x), t = x - n;
  bool is_large = x >= 12;
  double product = rising_product(t, 2, is_large ? 0 : n - 1);
  double logarithm = log(is_large || (n == 0) ? x : product);
  if (is_large)
    return fma(x - 0.5, logarithm - 1, fma(evaluate(stirling, 1 / x / x), 1 / x, half_log_two_pi_less_half));
  if (n >= 2) return fma(t, evaluate(log_gamma_near_2, t), logarithm);
  return fma(t, evaluate(log_gamma_near_1, t), 0 - logarithm);
}

}  // namespace lambent::library::cpu
