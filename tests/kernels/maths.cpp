// Built with -ffp-contract=off.
#include "agreement.hpp"

#include <complex>

namespace {

// Every pair of special values and a few ordinary ones.
template <class T>
T special(int index) {
  using Limits = std::numeric_limits<T>;
  const T values[] = {0,
                      -T(0),
                      1,
                      -1,
                      T(.5),
                      T(-2.5),
                      3,
                      T(1e-3),
                      T(7.3),
                      T(-20.1),
                      T(1e9),
                      Limits::max(),
                      Limits::min(),
                      Limits::infinity(),
                      -Limits::infinity(),
                      Limits::quiet_NaN()};
  return values[index % 16];
}

template <class T>
T ordinary(int seed) {
  return T(int(noise(seed) % 200'001) - 100'000) / 12'345;
}

template <class T>
class Maths : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Maths, Reals);

TYPED_TEST(Maths, BasicOperationsAreBitEqual) {
  using T = TypeParam;
  expect_same([](int i) {
    const T x = ordinary<T>(i), y = ordinary<T>(~i), z = ordinary<T>(i + 999);
    return results<T>(x + y, x - (y - z), x * y + z, x / y, x / 3, std::sqrt(x), std::fma(x, y, z), x * T(.1), float(x),
                      int(x * 100), std::lround(x), std::llrint(x), std::fmod(x * T(1e8), y), std::remainder(x, y));
  });
}

TYPED_TEST(Maths, QuotientsOfZeroKeepTheirSigns) {
  using T = TypeParam;
  expect_same([](int i) {
    using Limits = std::numeric_limits<T>;
    const T divisors[] = {0, Limits::min(), 3, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
    const T quotient = (i % 2 == 0 ? T(0) : -T(0)) / (i / 2 % 2 == 0 ? divisors[i / 4 % 6] : -divisors[i / 4 % 6]);
    return results<T>(std::isnan(quotient) ? 7 : quotient + std::copysign(T(1), quotient));
  });
}

TYPED_TEST(Maths, ExactFunctionsOfSpecialValues) {
  using T = TypeParam;
  expect_same([](int i) {
    const T x = special<T>(i), y = special<T>(i / 16);
    T whole;
    int exponent;
    const T fraction = std::modf(x, &whole), mantissa = std::frexp(x, &exponent);
    // Adding zero hides which zero fmin and fmax pick, which C leaves open.
    return results<T>(std::floor(x), std::ceil(x), std::trunc(x), std::round(x), std::rint(x), std::nearbyint(x),
                      std::fabs(x), std::copysign(x, y), std::fmin(x, y) + 0, std::fmax(x, y) + 0, std::fdim(x, y),
                      std::ldexp(x, i % 9), std::scalbn(x, 2), std::ilogb(x), std::logb(x), std::nextafter(x, y),
                      fraction, whole, mantissa, std::isfinite(x) ? exponent : 0, std::fpclassify(x), std::isnormal(x),
                      std::isinf(x), std::signbit(x), std::isunordered(x, y), std::islessgreater(x, y), x < y,
                      !(x >= y), x == y, x != y);
  });
}

TYPED_TEST(Maths, ClassesAndAwkwardConstants) {
  using T = TypeParam;
  expect_same([](int i) {
    using Limits = std::numeric_limits<T>;
    const T x = special<T>(i);
    return results<T>(__builtin_isfpclass(x, __FPCLASS_NEGZERO | __FPCLASS_POSNORMAL | __FPCLASS_NEGINF),
                      __builtin_isfpclass(x, __FPCLASS_QNAN | __FPCLASS_POSZERO),
                      x * Limits::epsilon() < 1 ? x : -Limits::infinity(),
                      i % 2 ? Limits::denorm_min() : Limits::lowest(), i % 3 ? Limits::quiet_NaN() : T(1e22));
  });
}

// OpenCL allows the loosest of these 16 units in the last place.
TYPED_TEST(Maths, TranscendentalFunctions) {
  using T = TypeParam;
  expect_close(16, 0, [](int i) {
    const T x = i < 128 ? special<T>(i) : ordinary<T>(i), y = i < 128 ? special<T>(i / 8) : ordinary<T>(~i);
    return results<T>(std::sin(x), std::cos(x), std::tan(x), std::asin(x / 8), std::acos(x / 8), std::atan(x),
                      std::atan2(x, y), std::sinh(x), std::cosh(x), std::tanh(x), std::asinh(x), std::acosh(x),
                      std::atanh(x / 8), std::exp(x), std::exp2(x), std::expm1(x), std::log(x), std::log2(x),
                      std::log10(x), std::log1p(x), std::pow(x, y), std::cbrt(x), std::hypot(x, y), std::erf(x),
                      std::erfc(x));
  });
}

// lgamma has zeros, near which only its absolute error is small.
TYPED_TEST(Maths, GammaFunctions) {
  using T = TypeParam;
  expect_close(64, 1, [](int i) { return results<T>(std::tgamma(T(i + 1) / 32), std::lgamma(T(i + 1) / 32)); });
}

TYPED_TEST(Maths, ComplexNumbers) {
  using T = TypeParam;
  expect_close(128, 1, [](int i) {
    const std::complex<T> z(ordinary<T>(i) / 4, ordinary<T>(~i) / 4), w(3, ordinary<T>(i + 999));
    return results<T>((z * w).real(), (z / w).imag(), std::abs(z), std::arg(z), std::exp(z).imag(), std::log(w).real(),
                      std::sqrt(z).imag());
  });
}

}  // namespace
