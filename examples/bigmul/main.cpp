// Multiplies two huge integers exactly, checks the product against GMP's, and prints both times. It shows a chain of
// kernels, in several files, whose data stays on the device.
// Usage: build/examples/bigmul [--digits N] [--other-digits N] [--seed S | --nines]
#include "../example.hpp"
#include "multiply.hpp"

#include <gmpxx.h>
#include <CLI/CLI.hpp>

#include <random>

namespace {

using namespace bigmul;

constexpr int max_digits = max_transform_length / 2 * limb_digits;

std::string random_digits(int count, std::mt19937& random) {
  std::string digits(count, '0');
  for (char& digit : digits) digit += char(random() % 10);
  digits.front() = char('1' + random() % 9);
  return digits;
}

// The first run also compiles kernels, or faults pages in.
double best_of_three(auto&& work) {
  return std::min({example::milliseconds(work), example::milliseconds(work), example::milliseconds(work)});
}

void multiply_and_compare(const std::string& a_digits, const std::string& b_digits) {
  const Limbs a = from_decimal(a_digits), b = from_decimal(b_digits);
  const Transform transform(int(a.size() + b.size()));
  Limbs product;
  const double time_with_copies =
      best_of_three([&] { product = multiply(transform, lm::buffer(a), lm::buffer(b)).to_vector(); });
  const double time = best_of_three([&, a = lm::buffer(a), b = lm::buffer(b)] {
    multiply(transform, a, b);
    lm::default_queue().wait();
  });

  const mpz_class gmp_a(a_digits, 10), gmp_b(b_digits, 10);
  mpz_class gmp_product;
  const double gmp_time = best_of_three([&] { gmp_product = gmp_a * gmp_b; });
  const std::string digits = to_decimal(product);
  example::check(mpz_class(digits, 10) == gmp_product, "the product differs from GMP's");

  std::printf("%zu digits times %zu digits, by a %d x %d transform: %zu digits, the same as GMP's\n", a_digits.size(),
              b_digits.size(), transform.rows(), transform.columns(), digits.size());
  std::printf("GMP on one core %.3f ms; Lambent on %s %.3f ms, or %.3f ms with its copies\n", gmp_time,
              lm::default_queue().device().id().c_str(), time, time_with_copies);
}

}  // namespace

int main(int argc, char** argv) try {
  int digits = 1'000'000, other_digits = 0, seed = 1;
  bool nines = false;
  CLI::App app("Multiplies two huge integers by a number-theoretic transform, and checks the product against GMP's.");
  app.add_option("--digits", digits, "Of the first factor")->check(CLI::Range(1, max_digits))->capture_default_str();
  app.add_option("--other-digits", other_digits, "Of the second, if different")->check(CLI::Range(1, max_digits));
  CLI::Option* seeded = app.add_option("--seed", seed, "For the random digits")->capture_default_str();
  app.add_flag("--nines", nines, "Make every digit 9: the largest sums and the longest carries")->excludes(seeded);
  CLI11_PARSE(app, argc, argv);

  std::mt19937 random(seed);
  auto factor = [&](int count) { return nines ? std::string(count, '9') : random_digits(count, random); };
  const std::string first = factor(digits);
  multiply_and_compare(first, factor(other_digits == 0 ? digits : other_digits));
} catch (const std::exception& error) {
  return example::report(error);
}
