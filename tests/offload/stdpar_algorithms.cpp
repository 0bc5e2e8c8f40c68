// Each algorithm beside the serial one, on random inputs with many ties and few, and on empty ones.
#include "offloaded.hpp"

#include <execution>
#include <random>

namespace {

// The tag shows which of some equal elements went where.
struct Item {
  int key = 0, tag = 0;

  bool operator==(const Item& other) const { return key == other.key; }
  bool operator<(const Item& other) const { return key < other.key; }
  // Associative, but not commutative.
  Item operator+(const Item& other) const { return {key + other.key, other.tag}; }
  Item operator-(const Item& other) const { return {key - other.key, tag}; }
  Item operator*(const Item& other) const { return {key % 5 * (other.key % 5), tag}; }
};
using Items = std::vector<Item>;

const auto is_small = [](const Item& item) { return item.key < 3; };
const auto is_near = [](const Item& a, const Item& b) { return a.key / 2 == b.key / 2; };
const auto is_coarsely_less = [](const Item& a, const Item& b) { return a.key / 2 < b.key / 2; };
const auto halve = [](const Item& item) { return Item{item.key / 2, -item.tag}; };
const Item two{2, -2}, nine{9, -9};

struct Data {
  Items a, b, out, more;
  std::vector<long> results = {};

  void note(long value) { results.push_back(value); }
  void note(const Item& item) { results.insert(results.end(), {item.key, item.tag}); }
  void note(Items::iterator place) {
    for (Items* each : {&a, &b, &out, &more}) {
      if (std::less_equal()(each->data(), place.base()) && std::less_equal()(place.base(), each->data() + each->size()))
        return note(place - each->begin());
    }
  }
  void note(const std::pair<Items::iterator, Items::iterator>& places) { note(places.first), note(places.second); }

  std::vector<long> all() {
    for (const Items* each : {&a, &b, &out, &more}) {
      for (const Item& item : *each) note(item);
    }
    return results;
  }
};

enum class Inputs { any, sorted };

class Algorithms : public Offloaded {
 protected:
  void compare(const char* text, Inputs inputs, const std::function<void(Data&, bool is_parallel)>& call) {
    for (const int size : {0, 1, 2, 37, is_simulated ? 300 : 9001}) {
      for (const int keys : {6, 100'000}) {
        if (is_simulated && size != 300) continue;
        Data serial = make(size, keys, inputs), parallel = serial;
        call(serial, false);
        call(parallel, true);
        ASSERT_EQ(parallel.all(), serial.all()) << text << ", of " << size << " with " << keys << " keys";
      }
    }
    EXPECT_GT(launches(), 0) << text;
  }

 private:
  Data make(int size, int keys, Inputs inputs) {
    Data data{Items(size), Items(size + 3), Items(2 * size + 4), Items(size + 1)};
    int tag = 0;
    for (Items* each : {&data.a, &data.b}) {
      for (Item& item : *each) item = {int(random_() % keys), ++tag};
      if (inputs == Inputs::sorted) std::stable_sort(each->begin(), each->end());
    }
    return data;
  }

  std::mt19937 random_;
};

// In the statement, RUN(algorithm, arguments...) is the call.
#define RUN(name, ...) (is_parallel ? std::name(std::execution::par, __VA_ARGS__) : std::name(__VA_ARGS__))
#define SAME_ON(inputs, ...)                                                                            \
  compare(#__VA_ARGS__, Inputs::inputs, [](Data& d, bool is_parallel) {                                 \
    [[maybe_unused]] const auto a = d.a.begin(), a_end = d.a.end(), a_middle = a + std::ssize(d.a) / 3, \
                                b = d.b.begin(), b_end = d.b.end(), out = d.out.begin();                \
    __VA_ARGS__;                                                                                        \
  })
#define SAME(...) SAME_ON(any, d.note(RUN(__VA_ARGS__)))
#define SAME_SORTED(...) SAME_ON(sorted, d.note(RUN(__VA_ARGS__)))
#define SAME_EFFECT(...) SAME_ON(any, RUN(__VA_ARGS__))

TEST_F(Algorithms, ThatSearch) {
  SAME(all_of, a, a_end, is_small);
  SAME(any_of, a, a_end, is_small);
  SAME(none_of, a, a_end, is_small);
  SAME(find_if, a, a_end, is_small);
  SAME(find_if_not, a, a_end, is_small);
  SAME(find, a, a_end, two);
  SAME(count, a, a_end, two);
  SAME(count_if, a, a_end, is_small);
  SAME(is_partitioned, a, a_end, is_small);
  SAME_SORTED(is_partitioned, a, a_end, is_small);
  SAME(adjacent_find, a, a_end);
  SAME(adjacent_find, a, a_end, is_near);
  SAME(find_first_of, a, a_end, b, b + 2);
  SAME(search, a, a_end, b, b + 3);
  SAME(search, a, a_end, b, b);
  SAME(find_end, a, a_end, b, b + 3);
  SAME(find_end, a, a_end, b, b);
  SAME(search_n, a, a_end, 3, two);
  SAME(search_n, a, a_end, 2, two, is_near);
}

TEST_F(Algorithms, ThatCompare) {
  SAME_SORTED(mismatch, a, a_end, b);
  SAME_SORTED(mismatch, b, b_end, a, a_end, is_near);
  SAME(equal, a, a_end, a);
  SAME(equal, a, a_end, b, is_near);
  SAME(equal, a, a_end, b, b_end - 3);
  SAME_SORTED(lexicographical_compare, a, a_end, b, b_end);
  SAME(lexicographical_compare, a, a_middle, a, a_end);
  SAME(is_sorted_until, a, a_end);
  SAME_SORTED(is_sorted, a, a_end);
  SAME(is_heap_until, a, a_end);
  SAME_ON(any, std::make_heap(a, a_end), d.note(RUN(is_heap, a, a_end)));
  SAME(min_element, a, a_end);
  SAME(max_element, a, a_end);
  SAME(minmax_element, a, a_end);
}

TEST_F(Algorithms, ThatMap) {
  const auto negate = [](Item& item) { item.key = -item.key; };
  compare("for_each", Inputs::any, [&](Data& d, bool is_parallel) {
    RUN(for_each_n, d.b.begin(), 3, negate);
    if (is_parallel) return std::for_each(std::execution::par_unseq, d.a.begin(), d.a.end(), negate);
    std::for_each(d.a.begin(), d.a.end(), negate);
  });
  SAME(transform, a, a_end, a, halve);
  SAME(transform, a, a_end, b, out, std::plus<>());
  SAME(copy, a, a_end, out);
  SAME(copy_n, a, a_middle - a, out);
  SAME(move, a, a_end, out);
  SAME(fill_n, a, a_middle - a, nine);
  SAME_EFFECT(fill, a_middle, a_end, nine);
  static constexpr auto make_nine = [] { return Item{9, 9}; };
  SAME(generate_n, b, 2, make_nine);
  SAME_EFFECT(generate, a, a_end, make_nine);
  SAME_EFFECT(replace, a, a_end, two, nine);
  SAME_EFFECT(replace_if, a, a_end, is_small, nine);
  SAME(replace_copy, a, a_end, out, two, nine);
  SAME(replace_copy_if, a, a_end, out, is_small, nine);
}

TEST_F(Algorithms, ThatMove) {
  SAME(swap_ranges, a, a_end, b);
  SAME_EFFECT(reverse, a, a_end);
  SAME(reverse_copy, a, a_end, out);
  SAME(rotate, a, a_middle, a_end);
  SAME(rotate_copy, a, a_middle, a_end, out);
  SAME(shift_left, a, a_end, 2);
  SAME(shift_right, a, a_end, 2);
}

TEST_F(Algorithms, ThatSelect) {
  SAME(copy_if, a, a_end, out, is_small);
  SAME(remove_copy_if, a, a_end, out, is_small);
  SAME(remove_copy, a, a_end, out, two);
  SAME(unique_copy, a, a_end, out, is_near);
  SAME(partition_copy, a, a_end, out, d.more.begin(), is_small);
  SAME(stable_partition, a, a_end, is_small);
  // What lies beyond the new end is unspecified, as is the order within a partition.
  SAME_ON(any, d.a.erase(RUN(remove_if, a, a_end, is_small), a_end));
  SAME_ON(any, d.a.erase(RUN(remove, a, a_end, two), a_end));
  SAME_ON(any, d.a.erase(RUN(unique, a, a_end), a_end));
  SAME_ON(any, const auto border = RUN(partition, a, a_end, is_small); d.note(border);
          std::ranges::sort(a, border, {}, &Item::tag); std::ranges::sort(border, a_end, {}, &Item::tag));
}

void forget_tags(Items& items) {
  for (Item& item : items) item.tag = 0;
}

TEST_F(Algorithms, ThatSort) {
  SAME_EFFECT(stable_sort, a, a_end);
  SAME_ON(any, RUN(sort, a, a_end), forget_tags(d.a));
  SAME_ON(any, RUN(partial_sort, a, a_middle, a_end), std::sort(a_middle, a_end), forget_tags(d.a));
  SAME_ON(any, d.note(RUN(partial_sort_copy, a, a_end, out, out + 4)), forget_tags(d.out));
  if (is_simulated) return;  // its inputs are too short for a launch
  SAME_ON(any, RUN(nth_element, a, a_middle, a_end), std::sort(a, a_middle),
          std::sort(std::min(a_middle + 1, a_end), a_end), forget_tags(d.a));
}

TEST_F(Algorithms, OverSortedRanges) {
  SAME_SORTED(merge, a, a_end, b, b_end, out, is_coarsely_less);
  SAME_ON(any, std::stable_sort(a, a_middle), std::stable_sort(a_middle, a_end),
          RUN(inplace_merge, a, a_middle, a_end));
  SAME_SORTED(includes, b, b_end, a, a_middle);
  SAME_SORTED(includes, a, a_end, a_middle, a_end);
  SAME_SORTED(set_union, a, a_end, b, b_end, out);
  SAME_SORTED(set_intersection, a, a_end, b, b_end, out);
  SAME_SORTED(set_difference, a, a_end, b, b_end, out);
  SAME_SORTED(set_symmetric_difference, a, a_end, b, b_end, out);
}

TEST_F(Algorithms, ThatAdd) {
  // The serial reductions may regroup and reorder too.
  SAME_ON(any, d.note(RUN(reduce, a, a_end).key), d.note(RUN(reduce, a, a_end, nine).key));
  SAME_ON(any, d.note(RUN(transform_reduce, a, a_end, b, nine).key));
  SAME_ON(any, d.note(RUN(transform_reduce, a, a_end, 5L, std::plus<>(), [](const Item& item) { return item.key; })));
  SAME(inclusive_scan, a, a_end, a);
  SAME(inclusive_scan, a, a_end, out, std::plus<>(), nine);
  SAME(exclusive_scan, a, a_end, out, nine);
  SAME(transform_inclusive_scan, a, a_end, out, std::plus<>(), halve);
  SAME(transform_inclusive_scan, a, a_end, out, std::plus<>(), halve, nine);
  SAME(transform_exclusive_scan, a, a_end, out, nine, std::plus<>(), halve);
  SAME(adjacent_difference, a, a_end, out);
}

}  // namespace
