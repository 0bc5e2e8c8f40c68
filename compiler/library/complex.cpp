// What <complex> calls in the C library and the compiler's support library.
#include "math.hpp"

namespace lambent::library {
namespace {

template <class T>
struct Complex {
  T re, im;
};

template <class T>
constexpr T half_pi = T(1.57079632679489661923);
template <class T>
constexpr T log_of_2 = T(0.69314718055994530942);
// Past this, x * x + 1 is x * x.
template <class T>
constexpr T huge = sizeof(T) == sizeof(float) ? T(1e5F) : T(1e9F);

template <class T>
Complex<T> times_i(Complex<T> z) {
  return {-z.im, z.re};
}

template <class T>
Complex<T> over_i(Complex<T> z) {
  return {z.im, -z.re};
}

template <class T>
bool is_infinite(Complex<T> z) {
  return library::is_infinite(z.re) || library::is_infinite(z.im);
}

// The direction of an infinite number, or a finite one with its NaNs as zeros.
template <class T>
Complex<T> direction(Complex<T> z) {
  auto part = [&](T x) { return copysign(is_infinite(z) ? T(library::is_infinite(x)) : is_nan(x) ? T(0) : x, x); };
  return {part(z.re), part(z.im)};
}

template <class T>
Complex<T> plain_product(Complex<T> z, Complex<T> w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

template <class T>
Complex<T> scaled(Complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

// C's annex G: a product with an infinite factor is infinite even where the plain formula gives two NaNs.
template <class T>
Complex<T> multiply(Complex<T> z, Complex<T> w) {
  Complex<T> product = plain_product(z, w);
  if (is_nan(product.re) && is_nan(product.im) && (is_infinite(z) || is_infinite(w)))
    return scaled(plain_product(direction(z), direction(w)), infinity<T>);
  return product;
}

template <class T>
Complex<T> divide(Complex<T> z, Complex<T> w) {
  // Smith's method, which does not square the divisor.
  bool is_wide = fabs(w.re) >= fabs(w.im);
  Complex<T> a = is_wide ? z : over_i(z);
  Complex<T> b = is_wide ? w : over_i(w);
  T ratio = b.im / b.re;
  T norm = b.re + b.im * ratio;
  Complex<T> quotient{(a.re + a.im * ratio) / norm, (a.im - a.re * ratio) / norm};
  if (!is_nan(quotient.re) || !is_nan(quotient.im)) return quotient;
  if (w.re == 0 && w.im == 0) return scaled(z, copysign(infinity<T>, w.re));
  if (is_infinite(z) && is_finite(w.re) && is_finite(w.im))
    return scaled(plain_product(direction(z), {w.re, -w.im}), infinity<T>);
  if (is_infinite(w) && is_finite(z.re) && is_finite(z.im))
    return scaled(plain_product(z, direction(Complex<T>{w.re, -w.im})), T(0));
  return quotient;
}

// factor * x, but a zero x stays zero when the factor has overflowed.
template <class T>
T keeping_zero(T factor, T x) {
  return x == 0 ? x * copysign(T(1), factor) : factor * x;
}

template <class T>
Complex<T> exponential(Complex<T> z) {
  T length = exp(z.re);
  if (length == 0 && !is_finite(z.im)) return {0, 0};
  return {length * cos(z.im), keeping_zero(length, sin(z.im))};
}

template <class T>
Complex<T> logarithm(Complex<T> z) {
  T large = fmax(fabs(z.re), fabs(z.im));
  T small = fmin(fabs(z.re), fabs(z.im));
  T length = hypot(z.re, z.im);
  // Near the unit circle the logarithm of the length would cancel.
  bool is_near_one = length > T(0.7F) && length < T(1.4F);
  return {is_near_one ? log1p(fma(small, small, (large - 1) * (large + 1))) / 2 : log(length), atan2(z.im, z.re)};
}

template <class T>
Complex<T> square_root(Complex<T> z) {
  if (library::is_infinite(z.im)) return {infinity<T>, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  T scale = fmax(fabs(z.re), fabs(z.im)) > 1 ? T(0.25F) : T(4);
  T large = sqrt((fabs(z.re * scale) + hypot(z.re * scale, z.im * scale)) / 2) * (scale < 1 ? T(2) : T(0.5F));
  T small = fabs(z.im) / large / 2;
  return z.re >= 0 ? Complex<T>{large, copysign(small, z.im)} : Complex<T>{small, copysign(large, z.im)};
}

template <class T>
Complex<T> power(Complex<T> z, Complex<T> w) {
  return exponential(multiply(w, logarithm(z)));
}

template <class T>
Complex<T> hyperbolic_sine(Complex<T> z) {
  return {sinh(z.re) * cos(z.im), keeping_zero(cosh(z.re), sin(z.im))};
}

template <class T>
Complex<T> hyperbolic_cosine(Complex<T> z) {
  return {cosh(z.re) * cos(z.im), keeping_zero(sinh(z.re), sin(z.im))};
}

template <class T>
Complex<T> hyperbolic_tangent(Complex<T> z) {
  T sine = sin(z.im);
  T cosine = cos(z.im);
  if (fabs(z.re) > 20) return {copysign(T(1), z.re), 4 * sine * cosine * exp(-2 * fabs(z.re))};
  T stretch = sinh(z.re);
  T norm = stretch * stretch + cosine * cosine;
  return {stretch * cosh(z.re) / norm, sine * cosine / norm};
}

// The inverse functions follow Kahan's "Branch cuts for complex elementary functions", which keeps signed zeros.
template <class T>
T cross_term(Complex<T> z, Complex<T> below, Complex<T> above) {
  T length = hypot(z.re, z.im);
  if (length > huge<T>) return copysign(log(length) + log_of_2<T>, z.im);
  return asinh(below.re * above.im - below.im * above.re);
}

template <class T>
Complex<T> arc_sine(Complex<T> z) {
  Complex<T> below = square_root(Complex<T>{1 - z.re, -z.im});
  Complex<T> above = square_root(Complex<T>{1 + z.re, z.im});
  return {atan2(z.re, below.re * above.re - below.im * above.im), cross_term(z, below, above)};
}

template <class T>
Complex<T> arc_cosine(Complex<T> z) {
  Complex<T> below = square_root(Complex<T>{1 - z.re, -z.im});
  Complex<T> above = square_root(Complex<T>{1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), -cross_term(z, below, above)};
}

template <class T>
Complex<T> area_cosine(Complex<T> z) {
  Complex<T> angle = arc_cosine(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <class T>
Complex<T> area_tangent(Complex<T> z) {
  T length = hypot(z.re, z.im);
  if (length > huge<T>)
    return {is_finite(length) ? z.re / length / length : copysign(T(0), z.re), copysign(half_pi<T>, z.im)};
  T x = fabs(z.re);
  return {copysign(log1p(4 * x / ((1 - x) * (1 - x) + z.im * z.im)) / 4, z.re),
          atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

template <class T>
Complex<T> projection(Complex<T> z) {
  return is_infinite(z) ? Complex<T>{infinity<T>, copysign(T(0), z.im)} : z;
}

template <class T>
Complex<T> from_c(auto z) {
  return {__real__ z, __imag__ z};
}

template <class T>
auto to_c(Complex<T> z) {
  return __builtin_complex(z.re, z.im);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define LAMBENT_DEFINE(T, suffix, mode)                                                                     \
  _Complex T __mul##mode##3(T a, T b, T c, T d) { return to_c(multiply<T>({a, b}, {c, d})); }               \
  _Complex T __div##mode##3(T a, T b, T c, T d) { return to_c(divide<T>({a, b}, {c, d})); }                 \
  T cabs##suffix(_Complex T z) { return hypot(__real__ z, __imag__ z); }                                    \
  T carg##suffix(_Complex T z) { return atan2(__imag__ z, __real__ z); }                                    \
  _Complex T cproj##suffix(_Complex T z) { return to_c(projection(from_c<T>(z))); }                         \
  _Complex T cexp##suffix(_Complex T z) { return to_c(exponential(from_c<T>(z))); }                         \
  _Complex T clog##suffix(_Complex T z) { return to_c(logarithm(from_c<T>(z))); }                           \
  _Complex T csqrt##suffix(_Complex T z) { return to_c(square_root(from_c<T>(z))); }                        \
  _Complex T cpow##suffix(_Complex T z, _Complex T w) { return to_c(power(from_c<T>(z), from_c<T>(w))); }   \
  _Complex T csinh##suffix(_Complex T z) { return to_c(hyperbolic_sine(from_c<T>(z))); }                    \
  _Complex T ccosh##suffix(_Complex T z) { return to_c(hyperbolic_cosine(from_c<T>(z))); }                  \
  _Complex T ctanh##suffix(_Complex T z) { return to_c(hyperbolic_tangent(from_c<T>(z))); }                 \
  _Complex T csin##suffix(_Complex T z) { return to_c(over_i(hyperbolic_sine(times_i(from_c<T>(z))))); }    \
  _Complex T ccos##suffix(_Complex T z) { return to_c(hyperbolic_cosine(times_i(from_c<T>(z)))); }          \
  _Complex T ctan##suffix(_Complex T z) { return to_c(over_i(hyperbolic_tangent(times_i(from_c<T>(z))))); } \
  _Complex T casin##suffix(_Complex T z) { return to_c(arc_sine(from_c<T>(z))); }                           \
  _Complex T cacos##suffix(_Complex T z) { return to_c(arc_cosine(from_c<T>(z))); }                         \
  _Complex T catan##suffix(_Complex T z) { return to_c(over_i(area_tangent(times_i(from_c<T>(z))))); }      \
  _Complex T casinh##suffix(_Complex T z) { return to_c(over_i(arc_sine(times_i(from_c<T>(z))))); }         \
  _Complex T cacosh##suffix(_Complex T z) { return to_c(area_cosine(from_c<T>(z))); }                       \
  _Complex T catanh##suffix(_Complex T z) { return to_c(area_tangent(from_c<T>(z))); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
LAMBENT_DEFINE(float, f, sc)
LAMBENT_DEFINE(double, , dc)
}
#undef LAMBENT_DEFINE

}  // namespace lambent::library
