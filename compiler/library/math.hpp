// Maths that the back ends supply, for float and double alike. The library is compiled without the C headers, since it
// defines what they declare.
#pragma once

namespace lambent::library {

#define LAMBENT_FORWARD(name)                 \
  template <class T, class... Rest>           \
  auto name(T x, Rest... rest) {              \
    if constexpr (sizeof(T) == sizeof(float)) \
      return __builtin_##name##f(x, rest...); \
    else                                      \
      return __builtin_##name(x, rest...);    \
  }
LAMBENT_FORWARD(asinh)
LAMBENT_FORWARD(atan2)
LAMBENT_FORWARD(copysign)
LAMBENT_FORWARD(cos)
LAMBENT_FORWARD(cosh)
LAMBENT_FORWARD(exp)
LAMBENT_FORWARD(fabs)
LAMBENT_FORWARD(fma)
LAMBENT_FORWARD(fmax)
LAMBENT_FORWARD(fmin)
LAMBENT_FORWARD(fmod)
LAMBENT_FORWARD(hypot)
LAMBENT_FORWARD(ilogb)
LAMBENT_FORWARD(ldexp)
LAMBENT_FORWARD(lgamma)
LAMBENT_FORWARD(log)
LAMBENT_FORWARD(log1p)
LAMBENT_FORWARD(remainder)
LAMBENT_FORWARD(rint)
LAMBENT_FORWARD(round)
LAMBENT_FORWARD(sin)
LAMBENT_FORWARD(sinh)
LAMBENT_FORWARD(sqrt)
LAMBENT_FORWARD(tan)
LAMBENT_FORWARD(tgamma)
LAMBENT_FORWARD(trunc)
#undef LAMBENT_FORWARD

template <class T>
inline constexpr T infinity = T(__builtin_inff());

template <class T>
bool is_finite(T x) {
  return fabs(x) < infinity<T>;
}

template <class T>
bool is_infinite(T x) {
  return fabs(x) == infinity<T>;
}

template <class T>
bool is_nan(T x) {
  return __builtin_isnan(x);
}

}  // namespace lambent::library
