#include "algorithms/cases.hpp"

namespace {

namespace tuning = lm::detail::algorithms::tuning;

// Where runs start. Their mean length depends on the case, from 1 to all.
std::vector<int> keys_for(const Case& test) {
  const std::uint64_t mean = std::uint64_t{1} << scramble(test.seed) % 16;
  int key = 0;
  return generate<int>(test,
                       [&](std::uint64_t bits, std::size_t) { return (key += int((bits >> 40) % mean == 0)) % 3; });
}

template <class T>
std::vector<T> values_for(const Case& test) {
  if constexpr (std::is_floating_point_v<T>) {
    return generate<T>(test, [](std::uint64_t bits, std::size_t) { return bits % 8; });  // whose sums are exact
  } else {
    return random_bits<T>(test);
  }
}

template <class T>
bool works_by_key(const Case& test, const T& init, const auto& op) {
  const std::vector<int> keys = keys_for(test);
  const std::vector<T> values = values_for<T>(test);
  std::vector<int> unique;
  std::vector<T> inclusive, exclusive, totals;
  for (std::size_t i = 0; i < test.size; ++i) {
    const bool starts = i == 0 || keys[i] != keys[i - 1];
    exclusive.push_back(starts ? init : op(exclusive.back(), values[i - 1]));
    inclusive.push_back(starts ? values[i] : op(inclusive.back(), values[i]));
    if (starts) unique.push_back(keys[i]);
    if (starts) totals.push_back(init);
    totals.back() = inclusive.back();
  }

  const Fenced by(keys, test.out_offset), found(std::vector<int>(unique.size()), test.in_offset);
  const Fenced in(values, test.in_offset), out(values, test.out_offset), sums(std::vector(totals.size(), init), 1);
  const std::size_t runs = lm::reduce_by_key(by.part, in.part, found.part, sums.part, op);
  lm::inclusive_scan_by_key(by.part, in.part, out.part, op);
  lm::exclusive_scan_by_key(by.part, in.part, in.part, init, op);
  return runs == unique.size() && found.holds(unique) && sums.holds(totals) && out.holds(inclusive) &&
         in.holds(exclusive);
}

TEST(ByKey, AddsFloats) {
  check_property(
      edges_of({tuning::warp_scan_by_key(4, 4, true), tuning::warp_scan_by_key(4, 4, false), tuning::portable_scan(8)}),
      [](const Case& test) { return works_by_key(test, 5.F, std::plus<>{}); });
}

TEST(ByKey, KeepsTheOrderOfAnOperatorThatDoesNotCommute) {
  check_property(edges_of({tuning::warp_scan_by_key(16, 16, true), tuning::portable_scan(24)}),
                 [](const Case& test) { return works_by_key(test, Affine(77), compose); });
}

// The segments leave out some values at both ends, and a third of them are empty.
template <class T>
bool reduces_segments(const Case& test, const T& init, const auto& op) {
  const std::vector<int> keys = keys_for(test);
  const std::vector<T> values = values_for<T>(test);
  std::vector<unsigned> offsets;
  for (unsigned i = 1; i < test.size; ++i) {
    if (i == 1 || i == test.size - 1 || keys[i] != keys[i - 1]) offsets.insert(offsets.end(), 1 + keys[i] % 2, i);
  }
  std::vector<T> expected;
  for (std::size_t k = 1; k < offsets.size(); ++k) {
    expected.push_back(init);
    for (unsigned i = offsets[k - 1]; i < offsets[k]; ++i) expected.back() = op(expected.back(), values[i]);
  }
  const Fenced sums(std::vector(expected.size(), T(1)), test.out_offset);
  lm::segmented_reduce(Fenced(values, test.in_offset).part, Fenced(offsets, 0).part, sums.part, init, op);
  return sums.holds(expected);
}

TEST(SegmentedReduce, Adds) {
  check_property({32, 4096}, [](const Case& test) { return reduces_segments(test, 9U, std::plus<>{}); });
}

TEST(SegmentedReduce, KeepsTheOrderOfAnOperatorThatDoesNotCommute) {
  check_property({32, 4096}, [](const Case& test) { return reduces_segments(test, Affine(77), compose); });
}

}  // namespace
