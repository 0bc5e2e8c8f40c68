// The error bounds that docs/tasks/cpu.md states, against the C library's long double functions.
#include "cpu_test.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace {

constexpr int samples_of_each_kind = 12'000;

// Special values, in an order that pairs each with each; then any bits at all, and numbers of several sizes.
template <class T>
std::vector<T> arguments(bool is_second) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> specials{Limits::quiet_NaN()}, values;
  for (const T x : {T(0), T(0.5), T(1), T(2), T(3), T(171), T(32768), Limits::denorm_min(), Limits::min(),
                    Limits::max(), Limits::infinity()})
    specials.insert(specials.end(), {x, -x});
  for (const T first : specials)
    for (const T second : specials) values.push_back(is_second ? second : first);

  std::mt19937_64 random(is_second ? 2 : 1);
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  for (int k = 0; k < samples_of_each_kind; ++k) values.push_back(std::bit_cast<T>(Bits(random())));
  for (const T reach : {T(1), T(3), T(20), T(1.1 * std::log(Limits::max())), T(40'000)})
    for (int k = 0; k < samples_of_each_kind; ++k)
      values.push_back(std::uniform_real_distribution<T>(-reach, reach)(random));
  // The doubles and floats nearest to the zeros of the sine and the cosine.
  for (int k = 0; k < samples_of_each_kind; ++k) values.push_back(T((random() % 25'000) * std::acos(0.0L)));
  return values;
}

// In units in the last place. NaN, an infinity, and the sign of an exact zero must be right.
template <class T>
double error_of(T got, long double exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : HUGE_VAL;
  if (got == T(exact) && (std::isinf(got) || exact == 0))
    return std::signbit(got) == std::signbit(exact) ? 0 : HUGE_VAL;
  const int exponent = std::max(exact == 0 ? Limits::min_exponent - 1 : std::ilogb(exact), Limits::min_exponent - 1);
  return double(std::fabs(got - exact) / std::ldexp(1.0L, exponent + 1 - Limits::digits));
}

template <class T>
void expect_within(double bound, const char* name, auto function) {
  static const std::vector<T> all_x = arguments<T>(false), all_y = arguments<T>(true);
  const std::span x(all_x), y(all_y);
  std::vector<T> got(x.size());
  lm::parallel_for(x.size(), [&](int i) {
    cpu_only();
    got[i] = T(function(x[i], y[i]));
  });
  double worst = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    if (const double error = error_of(got[i], function(static_cast<long double>(x[i]), static_cast<long double>(y[i])));
        error > worst) {
      worst = error;
      at = i;
    }
  std::printf("%s of %s: %.2f ULP\n", name, sizeof(T) == 4 ? "float" : "double", worst);
  EXPECT_LE(worst, bound) << name << std::hexfloat << " of " << x[at] << ", " << y[at] << " is " << got[at];
}

#define ACCURACY(name, float_bound, double_bound, ...)                                            \
  TEST(Accuracy, name) {                                                                          \
    const auto function = [](auto x, [[maybe_unused]] auto y) { return std::name(__VA_ARGS__); }; \
    expect_within<float>(float_bound, #name, function);                                           \
    expect_within<double>(double_bound, #name, function);                                         \
  }

ACCURACY(sqrt, 0.5, 0.501, x)
ACCURACY(fma, 0.501, 0.501, x, y, x)
ACCURACY(floor, 0, 0, x)
ACCURACY(ceil, 0, 0, x)
ACCURACY(trunc, 0, 0, x)
ACCURACY(round, 0, 0, x)
ACCURACY(rint, 0, 0, x)
ACCURACY(logb, 0, 0, x)
ACCURACY(fmod, 0, 0, x, y)
ACCURACY(remainder, 0, 0, x, y)
ACCURACY(ldexp, 0.5, 0.5, x, std::fabs(y) < 3000 ? int(y) : 0)

// Baseline code has libmvec's functions in place of Lambent's own.
double own(double bound) { return lm::default_queue().device().info().language_version == "baseline" ? 4 : bound; }

ACCURACY(exp, own(1), own(1), x)
ACCURACY(exp2, own(1), own(1), x)
ACCURACY(log, own(1.5), own(1.5), x)
ACCURACY(log2, own(2), own(2), x)
ACCURACY(sin, own(2), 4, x)
ACCURACY(cos, own(2), 4, x)
ACCURACY(tgamma, 1, 4, x)
ACCURACY(lgamma, 1, 4, x)

ACCURACY(tan, 4, 4, x)
ACCURACY(asin, 4, 4, x)
ACCURACY(acos, 4, 4, x)
ACCURACY(atan, 4, 4, x)
ACCURACY(atan2, 4, 4, x, y)
ACCURACY(sinh, 4, 4, x)
ACCURACY(cosh, 4, 4, x)
ACCURACY(tanh, 4, 4, x)
ACCURACY(asinh, 4, 4, x)
ACCURACY(acosh, 4, 4, x)
ACCURACY(atanh, 4, 4, x)
ACCURACY(expm1, 4, 4, x)
ACCURACY(log10, 4, 4, x)
ACCURACY(log1p, 4, 4, x)
ACCURACY(pow, 4, 4, x, y)
ACCURACY(cbrt, 4, 4, x)
ACCURACY(hypot, 4, 4, x, y)
ACCURACY(erf, 4, 4, x)
ACCURACY(erfc, 4, 4, x)

}  // namespace
