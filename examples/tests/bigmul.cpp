#include "../bigmul/multiply.hpp"
#include "support/helpers.hpp"

#include <gmpxx.h>

#include <random>

namespace bigmul {
namespace {

using Bigmul = OnDevice;

void expect_product(const std::string& a_digits, const std::string& b_digits) {
  const lm::buffer a(from_decimal(a_digits)), b(from_decimal(b_digits));
  const Limbs product = multiply(Transform(int(a.size() + b.size())), a, b).to_vector();
  const mpz_class wanted = mpz_class(a_digits, 10) * mpz_class(b_digits, 10);
  EXPECT_LT(std::ranges::max(product), limb_base);
  EXPECT_TRUE(to_decimal(product) == wanted.get_str()) << a_digits.size() << " x " << b_digits.size() << " digits";
}

// Two numbered matrices go through `rearrange`, after which each element must be at `place_of` its row and column.
void expect_moved(int rows, int columns, auto rearrange, auto place_of) {
  const int size = rows * columns;
  const lm::buffer<Word> matrices(2 * size);
  std::iota(matrices.begin(), matrices.end(), 0);
  rearrange(matrices, rows, columns);
  std::vector<Word> wanted(2 * size);
  for (int i = 0; i < 2 * size; ++i) wanted[i / size * size + place_of(i % size / columns, i % columns)] = i;
  EXPECT_EQ(matrices.to_vector(), wanted) << rows << " x " << columns;
}

TEST_F(Bigmul, TransposesSquaresAndOblongs) {
  for (const auto& [rows, columns] : {std::pair{64, 64}, {32, 64}, {128, 64}}) {
    expect_moved(rows, columns, transpose, [&](int y, int x) { return x * rows + y; });
  }
}

TEST_F(Bigmul, PermutesToHalfWidthAndBack) {
  expect_moved(32, 64, permute_to_half_width, [](int y, int x) { return (x / 32 * 32 + y) * 32 + x % 32; });
  expect_moved(64, 32, permute_to_double_width, [](int y, int x) { return y % 32 * 64 + y / 32 * 32 + x; });
}

TEST_F(Bigmul, MatchesGmpWhenTheProductFillsTheTransform) {
  std::minstd_rand random;
  for (int length = 1 << 10; length <= (is_simulated ? 1 << 11 : 1 << 15); length *= 2) {
    const int digits = length * limb_digits;
    std::string mixed(digits, '0');
    for (char& digit : mixed) digit += char(random() % 10);
    expect_product(mixed.substr(0, digits / 4), mixed.substr(digits / 4));
    expect_product(std::string(digits / 2, '9'), std::string(digits / 2, '9'));
  }
}

TEST_F(Bigmul, MatchesGmpOnShortAndLopsidedFactors) {
  if (is_simulated) GTEST_SKIP() << "too slow";
  expect_product("0", "12345678901234567890");
  expect_product("7", "6");
  expect_product("1" + std::string(5000, '0'), "1000000000");
  expect_product(std::string(9999, '3') + "4", "3");  // one carry runs the whole length
}

TEST_F(Bigmul, RefusesWhatDoesNotFit) {
  EXPECT_THROW(Transform(max_transform_length + 1), std::length_error);
  const lm::buffer<Word> factor(513);
  EXPECT_THROW(multiply(Transform(1024), factor, factor), std::length_error);
}

}  // namespace
}  // namespace bigmul
