#include "support/helpers.hpp"

#include <cmath>
#include <random>

namespace {

template <class T>
class Products : public OnDevice {};
using Elements = testing::Types<lm::half, lm::bfloat16, float, double, std::int8_t>;
TYPED_TEST_SUITE(Products, Elements);

// The manual's bound: k roundings of the sum's type, times the sum of the terms' magnitudes.
TYPED_TEST(Products, OfRandomShapesKeepWithinTheBound) {
  using Sum = lm::detail::matrices::sum_for<TypeParam>;
  if (std::is_same_v<Sum, double> && !this->queue.device().info().has_double) GTEST_SKIP();
  std::mt19937 generator(1);
  for (int round = 0; round < 12; ++round) {
    const auto side = [&] { return int(generator() % (generator() % 2 == 0 || this->is_simulated ? 9 : 200)); };
    const int m = side(), n = side(), k = side();
    std::vector<TypeParam> a(m * k), b(k * n);
    for (std::vector<TypeParam>* factor : {&a, &b}) {
      for (TypeParam& each : *factor) each = TypeParam(std::uniform_real_distribution(-128.0, 127.0)(generator));
    }
    std::vector<Sum> c(m * n, 1);
    lm::matmul(
        this->queue, m, n, k, [&](int y, int i) { return a[y * k + i]; }, [&](int i, int x) { return b[x * k + i]; },
        [&](int y, int x, Sum sum) { c[y * n + x] += sum; });
    for (int at = 0; at < m * n; ++at) {
      long double sum = 1, magnitude = 1;
      for (int i = 0; i < k; ++i) {
        const long double term = static_cast<long double>(Sum(a[at / n * k + i])) * Sum(b[at % n * k + i]);
        sum += term;
        magnitude += std::abs(term);
      }
      ASSERT_LE(std::abs(c[at] - sum), (k + 1) * magnitude * std::numeric_limits<Sum>::epsilon() / 2)
          << m << " x " << n << " x " << k << ", at " << at;
    }
  }
}

using Matmul = OnDevice;

TEST_F(Matmul, TakesBuffersAndIsRecorded) {
  const lm::buffer<lm::bfloat16, 2> a(3, 40);
  const lm::buffer<float, 2> b(40, 20);
  const lm::buffer<lm::half, 2> c(3, 20);
  lm::fill(queue, b, 0.5F);
  const lm::graph step = lm::record(queue, [&] { lm::matmul(queue, 3, 20, 40, a, b, c); });
  lm::fill(queue, a, 3);
  step.run().wait();
  EXPECT_THAT(c.to_vector(), testing::Each(60));
}

TEST_F(Matmul, NamesASideThatIsWrong) {
  const lm::buffer<float, 2> a(4, 5), c(4, 4);
  const auto ones = [](short, auto) { return 1.F; };
  const auto few_ones = [](short, short) { return 1.F; };
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::matmul(queue, 4, 4, -1, a, ones, c); }),
              mentions("matmul.cpp", "k is -1"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::matmul(queue, 4, 4, 5, a, a, c); }),
              mentions("5 x 4", "second factor", "4 x 5"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::matmul(queue, 4, 4, 40'000, few_ones, few_ones, c); }),
              mentions("40000", "32767"));
}

}  // namespace
