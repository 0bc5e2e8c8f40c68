// Long sums neither stall nor drift, and a narrow start value or input loses nothing.
#include "support/helpers.hpp"

#include <cmath>
#include <complex>
#include <ranges>

namespace {

class LongSums : public OnDevice {
 protected:
  const int count = is_brief ? 5000 : 20'000'000;
  const double exact = count * double(0.1F);
};

TEST_F(LongSums, OfFloatsStayWithinAFewRoundings) {
  const lm::buffer<float> terms(std::vector<float>(count, 0.1F)), so_far(count);
  EXPECT_NEAR(lm::reduce(queue, terms, 0.0F), exact, 6e-6 * exact);
  EXPECT_NEAR(lm::reduce(queue, terms, 0.0F, [](float a, float b) { return a + b; }), exact, 6e-6 * exact);
  const auto size = [](float term) { return std::abs(term); };
  EXPECT_NEAR(lm::transform_reduce(queue, terms, 0.0F, std::plus<>{}, size), exact, 6e-6 * exact);
  const auto as_complex = [](float term) { return std::complex<float>(0, term); };
  EXPECT_NEAR(lm::transform_reduce(queue, terms, 0.0F, std::plus<>{}, as_complex).imag(), exact, 6e-6 * exact);

  const auto worst_error = [&](double first) {
    double worst = 0, wanted = first;
    for (const float got : so_far.read()) {
      worst = std::max(worst, std::abs(got - wanted) / wanted);
      wanted += 0.1F;
    }
    return worst;
  };
  lm::inclusive_scan(queue, terms, so_far);
  EXPECT_LT(worst_error(0.1F), 6e-6);
  lm::exclusive_scan(queue, terms, so_far, 1e6F);
  EXPECT_LT(worst_error(1e6), 6e-6);
}

TEST_F(LongSums, ThatOverflowStayInfinite) {
  const lm::buffer<float> terms(std::vector<float>(is_brief ? 5000 : 100'000, 1e35F));
  lm::inclusive_scan(queue, terms, terms);
  EXPECT_EQ(terms.read().back(), INFINITY);
}

TEST_F(LongSums, OfHalvesAccumulateInFloat) {
  std::vector<lm::half> ones(4000, lm::half(1));
  const std::same_as<lm::half> auto sum = lm::reduce(queue, ones, lm::half(0));
  EXPECT_EQ(float(sum), 4000);
  lm::inclusive_scan(queue, ones, ones);
  EXPECT_EQ(float(ones.back()), 4000);
}

TEST_F(LongSums, WorkInTheCommonType) {
  const std::vector<double> quarters(10, 0.25);
  EXPECT_EQ(lm::reduce(queue, quarters, 0), 2.5);
  EXPECT_EQ(lm::transform_reduce(queue, std::vector<int>(10, 1), 0, std::plus<>{}, [](int one) { return one / 4.0; }),
            2.5);
  const std::vector<unsigned char> bytes(1000, 200);
  std::vector<long> so_far(1000);
  lm::inclusive_scan(queue, bytes, so_far);
  EXPECT_EQ(so_far.back(), 200'000);
  lm::exclusive_scan(queue, bytes, so_far, 0);
  EXPECT_EQ(so_far.back(), 199'800);
  static_assert(std::is_same_v<decltype(lm::reduce(quarters, 0.0F, std::plus<float>{})), float>);
}

}  // namespace
