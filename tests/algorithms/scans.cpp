#include "algorithms/cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace {

namespace tuning = lm::detail::algorithms::tuning;

std::vector<int> edges_for(std::size_t bytes, std::size_t bytes_in_memory) {
  return edges_of({tuning::warp_scan(bytes, bytes_in_memory), tuning::warp_select(bytes, bytes_in_memory),
                   tuning::portable_scan(bytes)});
}

template <class T>
bool scans_like_the_standard(const Case& test, const auto& op) {
  std::vector<T> values = random_bits<T>(test);
  const Fenced in(values, test.in_offset), other(values, test.out_offset);
  const Fenced<T>& out = test.seed % 2 == 0 ? in : other;
  lm::inclusive_scan(in.part, out.part, op);
  std::partial_sum(values.begin(), values.end(), values.begin(), op);
  return out.holds(values);
}

TEST(InclusiveScan, AddsInPlaceOrNot) {
  check_property(edges_for(4, 4),
                 [](const Case& test) { return scans_like_the_standard<unsigned>(test, std::plus<>{}); });
}

TEST(InclusiveScan, KeepsTheOrderOfAnOperatorThatDoesNotCommute) {
  check_property(edges_for(16, 16), [](const Case& test) { return scans_like_the_standard<Affine>(test, compose); });
}

TEST(InclusiveScan, TakesLargeStructs) {
  check_property({16, 4096}, [](const Case& test) { return scans_like_the_standard<Large>(test, splice); });
}

// Two runs of numbers can be joined only if the second starts where the first ends.
TEST(ExclusiveScan, StartsFromAWiderInitAndCombinesOnlyNeighbours) {
  check_property(edges_for(8, 4), [](const Case& test) {
    const auto starts = generate<std::uint32_t>(test, [](std::uint64_t, std::size_t i) { return i + 7; });
    struct Run {
      Run(std::uint32_t first) : first(first), end(first + 1) {}
      Run(std::uint32_t first, std::uint32_t end) : first(first), end(end) {}
      bool operator==(const Run&) const = default;
      std::uint32_t first, end;
    };
    const Fenced out(std::vector<Run>(test.size, Run(0)), test.out_offset);
    lm::exclusive_scan(Fenced(starts, test.in_offset).part, out.part, Run(2, 7), [](Run a, Run b) {
      if (a.end != b.first) throw std::logic_error("these are not neighbours");
      return Run(a.first, b.end);
    });
    return out.holds(generate<Run>(test, [](std::uint64_t, std::size_t i) { return Run(2, i + 7); }));
  });
}

// Keeps none, all, or a share that depends on the case. The output is just long enough, or longer.
template <class T>
bool selects_like_the_standard(const Case& test, const auto& key_of) {
  const std::vector<T> values = random_bits<T>(test);
  const auto chosen = [key_of, share = test.seed % 5](const T& x) { return key_of(x) % 4 < share; };
  std::vector<T> expected;
  std::ranges::copy_if(values, std::back_inserter(expected), chosen);
  const std::size_t kept = expected.size();
  expected.resize(kept + test.seed % 3, T(1));
  const Fenced out(std::vector<T>(expected.size(), T(1)), test.out_offset);
  return lm::copy_if(Fenced(values, test.in_offset).part, out.part, chosen) == kept && out.holds(expected);
}

TEST(CopyIf, KeepsTheOrderAndWritesNothingElse) {
  check_property(edges_for(2, 2), [](const Case& test) {
    return selects_like_the_standard<std::uint16_t>(test, [](unsigned x) { return x; });
  });
}

// Two of a device's ways to compute `exp` may disagree on the even numbers. The odd ones are never in doubt.
TEST(CopyIf, LosesNothingWhereRoundingDecides) {
  std::vector<int> numbers(20'000), kept(numbers.size(), -1);
  std::vector<float> limits(numbers.size());
  const auto value_of = [](int i) { return std::exp(1 + float(i) / 16384); };
  for (int i = 0; i < std::ssize(numbers); ++i) limits[i] = value_of(numbers[i] = i);
  for (const bool keeps_equal : {false, true}) {
    const std::size_t count =
        lm::copy_if(numbers, kept, [&](int i) { return i % 2 == 1 || (value_of(i) == limits[i]) == keeps_equal; });
    const std::span result(kept.data(), count);
    EXPECT_EQ(std::ranges::count_if(result, [](int i) { return i % 2 == 1; }), 10'000);
    EXPECT_EQ(std::ranges::adjacent_find(result, std::greater_equal<>()), result.end());
  }
}

TEST(CopyIf, TakesLargeStructs) {
  check_property({16, 4096}, [](const Case& test) {
    return selects_like_the_standard<Large>(test, [](const Large& x) { return x.words[18]; });
  });
}

}  // namespace
