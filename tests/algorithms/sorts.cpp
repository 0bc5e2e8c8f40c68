#include "algorithms/cases.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

namespace {

namespace tuning = lm::detail::algorithms::tuning;

std::vector<int> edges_for(std::size_t bytes) {
  return edges_of({tuning::radix_sort(bytes), tuning::portable_radix_sort(bytes), tuning::merge_sort(bytes)});
}

std::vector<unsigned> positions(const Case& test) {
  return generate<unsigned>(test, [](std::uint64_t, std::size_t i) { return i; });
}

// The order of a stable sort.
std::vector<unsigned> sorted_order(const Case& test, const std::function<bool(unsigned, unsigned)>& less) {
  std::vector<unsigned> order = positions(test);
  std::sort(order.begin(), order.end(), [&](unsigned a, unsigned b) { return a < b ? !less(b, a) : less(a, b); });
  return order;
}

// Compares bytes, to tell NaNs and zeros apart.
template <class T>
bool is_in_order(const Fenced<T>& sorted, const std::vector<T>& original, const std::vector<unsigned>& order) {
  const lm::buffer_view<const T> view = sorted.part.read();
  for (std::size_t i = 0; i < order.size(); ++i)
    if (std::memcmp(static_cast<const void*>(&view[i]), static_cast<const void*>(&original[order[i]]), sizeof(T)) != 0)
      return false;
  return sorted.is_intact();
}

template <class Key>
bool sorts_stably(const Case& test, const std::vector<Key>& original, const auto& less, const auto& reference) {
  const Fenced keys(original, test.in_offset);
  lm::sort(keys.part, less);
  return is_in_order(keys, original,
                     sorted_order(test, [&](unsigned a, unsigned b) { return reference(original[a], original[b]); }));
}

template <class Key>
bool sorts_pairs_stably(const Case& test, const std::vector<Key>& original, const auto& less) {
  const Fenced keys(original, test.in_offset);
  const Fenced values(positions(test), test.out_offset);
  lm::sort_by_key(keys.part, values.part, less);
  const auto order = sorted_order(test, [&](unsigned a, unsigned b) { return less(original[a], original[b]); });
  return values.holds(order) && is_in_order(keys, original, order);
}

// Many special values and ties, among any other bits.
std::vector<float> awkward_floats(const Case& test) {
  return generate<float>(test, [](std::uint64_t bits, std::size_t) {
    constexpr float special[] = {0.F, -0.F, INFINITY, -INFINITY, NAN, -NAN, 1e-45F, -1e-45F, 1, -1};
    return bits % 2 == 0 ? special[(bits >> 8) % std::size(special)] : std::bit_cast<float>(unsigned(bits >> 32));
  });
}

TEST(Sort, PutsNaNsLastAndKeepsZerosInTheirOrder) {
  check_property(edges_for(4), [](const Case& test) {
    return sorts_stably(test, awkward_floats(test), std::greater<>{},
                        [](float a, float b) { return a > b || (!std::isnan(a) && std::isnan(b)); });
  });
}

TEST(SortByKey, KeepsTiesAmongWideKeys) {
  check_property(edges_for(8), [](const Case& test) {
    const auto keys = generate<std::int64_t>(
        test, [&](std::uint64_t bits, std::size_t) { return scramble(bits % (1 + test.seed % 1000)); });
    return sorts_pairs_stably(test, keys, std::less<std::int64_t>{});
  });
}

TEST(SortByKey, KeepsTiesAmongDescendingBytes) {
  check_property(edges_for(4), [](const Case& test) {
    return sorts_pairs_stably(test, random_bits<std::int8_t>(test), std::ranges::greater{});
  });
}

constexpr auto by_operator = [](float a, float b) { return a < b; };

TEST(SortByKey, KeepsTiesUnderAComparator) {
  check_property(edges_for(4), [](const Case& test) {
    const auto keys = generate<float>(test, [&](std::uint64_t bits, std::size_t i) {
      const std::uint64_t patterns[] = {bits % 100, bits % 1'000'000, i / 3, (test.size - i) / 3};
      return patterns[test.seed % std::size(patterns)];
    });
    return sorts_pairs_stably(test, keys, by_operator);
  });
}

TEST(SortByKey, LosesNothingUnderAComparatorThatIsNoOrder) {
  check_property(edges_for(4), [](const Case& test) {
    const auto original = generate<float>(test, [&](std::uint64_t bits, std::size_t) {
      return bits % (test.seed % 2 == 0 ? 3 : 2999) == 0 ? NAN : float(bits >> 40);
    });
    const Fenced keys(original, test.in_offset);
    const Fenced values(positions(test), test.out_offset);
    lm::sort_by_key(keys.part, values.part, by_operator);
    std::vector<unsigned> order = values.part.to_vector();
    const std::vector<unsigned> found = order;
    std::sort(order.begin(), order.end());
    return order == positions(test) && values.is_intact() && is_in_order(keys, original, found);
  });
}

TEST(Sort, TakesStructs) {
  struct Triple {
    explicit Triple(std::uint64_t bits) : key(bits % 97), rest{unsigned(bits), unsigned(bits >> 32)} {}
    unsigned key, rest[2];
  };
  check_property(edges_for(sizeof(Triple)), [](const Case& test) {
    const auto less = [](const Triple& a, const Triple& b) { return a.key < b.key; };
    return sorts_stably(test, random_bits<Triple>(test), less, less);
  });
}

TEST(Sort, TakesLargeStructs) {
  check_property({16, 900}, [](const Case& test) {
    const auto less = [](const Large& a, const Large& b) { return a.words[7] % 50 < b.words[7] % 50; };
    return sorts_stably(test, random_bits<Large>(test), less, less);
  });
}

}  // namespace
