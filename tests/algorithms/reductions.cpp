#include "algorithms/cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace {

namespace tuning = lm::detail::algorithms::tuning;

const std::vector<int> edges = edges_of(
    {tuning::unordered_reduce(4), tuning::warp_reduce(16, 16), tuning::warp_reduce(16, 4), tuning::portable_scan(16)});

TEST(Reduce, AccumulatesInTheTypeOfInit) {
  check_property(edges_of({tuning::unordered_reduce(1)}), [](const Case& test) {
    const auto bytes = random_bits<std::uint8_t>(test);
    constexpr std::int64_t init = std::int64_t{5} << 40;
    return lm::reduce(Fenced(bytes, test.in_offset).part, init) == std::accumulate(bytes.begin(), bytes.end(), init);
  });
}

TEST(Reduce, KeepsTheOrderOfAnOperatorThatDoesNotCommute) {
  check_property(edges, [](const Case& test) {
    const auto maps = random_bits<Affine>(test);
    const Affine init(test.seed);
    return lm::reduce(Fenced(maps, test.in_offset).part, init, compose) ==
           std::accumulate(maps.begin(), maps.end(), init, compose);
  });
}

TEST(Reduce, TakesLargeStructs) {
  check_property({16, 4096}, [](const Case& test) {
    const auto values = random_bits<Large>(test);
    return lm::reduce(Fenced(values, test.in_offset).part, Large(3), splice) ==
           std::accumulate(values.begin(), values.end(), Large(3), splice);
  });
}

TEST(Reduce, AddsFloatsAccuratelyAndTheSameWayEachTime) {
  check_property(edges, [](const Case& test) {
    const auto values = generate<float>(test, [](std::uint64_t bits, std::size_t) { return float(bits % 9973) / 97; });
    const Fenced in(values, test.in_offset);
    const float sum = lm::reduce(in.part, 1.F);
    const double exact = std::accumulate(values.begin(), values.end(), 1.0);
    return std::abs(sum - exact) <= 1e-5 * exact && sum == lm::reduce(in.part, 1.F);
  });
}

TEST(Reduce, KeepsSignedZerosInfinitiesAndNaNs) {
  const auto sum = [](float usual, float odd_one, float init) {
    std::vector<float> values(9001, usual);
    values[4321] = odd_one;
    lm::buffer<float> in(values);
    return lm::reduce(in, init);
  };
  EXPECT_TRUE(std::signbit(sum(-0.F, -0.F, -0.F)));
  EXPECT_FALSE(std::signbit(sum(-0.F, 0.F, -0.F)));
  EXPECT_EQ(sum(1, -INFINITY, 0), -INFINITY);
  EXPECT_TRUE(std::isnan(sum(1, NAN, 0)));
}

TEST(CountIf, TakesAnyTrueValueAsOne) {
  check_property(edges, [](const Case& test) {
    const auto values = random_bits<int>(test);
    const auto low_bits = [](int x) { return x & 6; };
    return lm::count_if(Fenced(values, test.in_offset).part, low_bits) ==
           static_cast<std::size_t>(std::ranges::count_if(values, low_bits));
  });
}

TEST(MaxElement, FindsTheFirstUnderAComparator) {
  check_property(edges, [](const Case& test) {
    const auto values = random_bits<int>(test);
    const auto by_low_bits = [](int a, int b) { return (a & 2047) < (b & 2047); };
    return lm::max_element(Fenced(values, test.in_offset).part, by_low_bits) ==
           static_cast<std::size_t>(std::ranges::max_element(values, by_low_bits) - values.begin());
  });
}

TEST(MinElement, SkipsNaNsAndTakesZerosAsEqual) {
  check_property(edges, [](const Case& test) {
    const auto values = generate<float>(test, [](std::uint64_t bits, std::size_t) {
      return bits % 2 == 0 ? -NAN : bits % 1999 == 0 ? -0.F : float(bits % 3001);
    });
    const auto nan_last = [](float a, float b) { return a < b || (!std::isnan(a) && std::isnan(b)); };
    return lm::min_element(Fenced(values, test.in_offset).part) ==
           static_cast<std::size_t>(std::ranges::min_element(values, nan_last) - values.begin());
  });
}

TEST(Histogram, CountsAndSkipsIndicesOutsideTheBins) {
  check_property(edges_of({tuning::histogram(2)}), [](const Case& test) {
    constexpr std::size_t bin_counts[] = {0, 1, 10, 256, 257, 4096, 8192, 8193, 20000};
    const auto values = generate<short>(
        test, [&](std::uint64_t bits, std::size_t) { return static_cast<short>(bits) >> (bits >> 32) % 16; });
    std::vector<unsigned> expected(bin_counts[test.seed % std::size(bin_counts)]);
    const Fenced bins(std::vector<unsigned>(expected.size(), 99), test.out_offset);
    for (const int value : values)
      if (value >= 0 && value < std::ssize(expected)) ++expected[value];
    lm::histogram(Fenced(values, test.in_offset).part, bins.part, [](short x) { return x; });
    return bins.holds(expected);
  });
}

}  // namespace
