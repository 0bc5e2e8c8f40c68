// Prices European options with lm::transform. One template, using <cmath>, serves the device in float and the check in
// double.
// Usage: scripts/run examples/black_scholes.cpp [OPTIONS]
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

namespace lm = lambent;

struct Option {
  float spot, strike, years, volatility;
};

template <class Real>
struct Prices {
  Real call, put;
};

template <class Real>
Prices<Real> price(const Option& option, Real rate) {
  const Real spot = option.spot, strike = option.strike, years = option.years;
  auto normal = [](Real x) { return std::erfc(x * (-1 / std::numbers::sqrt2_v<Real>)) / 2; };
  const Real spread = option.volatility * std::sqrt(years);
  const Real d1 = (std::log(spot / strike) + rate * years) / spread + spread / 2;
  const Real discounted_strike = strike * std::exp(-rate * years);
  const Real call = spot * normal(d1) - discounted_strike * normal(d1 - spread);
  return {call, call - spot + discounted_strike};
}

int main(int argc, char** argv) try {
  const int count = example::size_argument(argc, argv, "the number of options", 4'000'000, 100'000'000);
  const float rate = 0.03f;
  std::minstd_rand random;
  auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<Option> book(count);
  for (Option& option : book) option = {between(20, 120), between(20, 120), between(0.1f, 5), between(0.1f, 0.6f)};

  // Buffers keep the data on the device, so the second launch is timed without copies or start-up.
  const lm::buffer<Option> options(book);
  const lm::buffer<Prices<float>> prices(count);
  auto price_all = [&] { lm::transform(options, prices, [=](Option option) { return price(option, rate); }).wait(); };
  price_all();
  const double time = example::milliseconds(price_all);

  const auto got = prices.read();
  for (int i = 0; i < count; ++i) {
    const auto [call, put] = price<double>(book[i], rate);
    example::check(std::abs(got[i].call - call) < 1e-3 && std::abs(got[i].put - put) < 1e-3,
                   "a price differs from the one in double precision");
  }
  std::printf("Priced %d options in %.3f ms on %s\n", count, time, lm::default_queue().device().id().c_str());
} catch (const std::exception& error) {
  return example::report(error);
}
