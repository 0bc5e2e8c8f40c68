// The standard algorithms that sort, and those over sorted ranges.
#pragma once

#include <lambent/detail/stdpar/selecting.hpp>

#include <algorithm>

namespace lambent::detail::algorithms::stdpar {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Writes the first `count` in their order.
template <class T, indexable It, indexable Out, class Less>
Out sort_into(const call& asked, It first, It last, Out result, int64_t count, Less& order) {
  const indexed in(first, length(first, last));
  const call on = with_one_device(asked, effort_to_sort(length(first, last)), {in.as_operand(true)});
  const buffer<T> keys = gather<T>(on, length(first, last), [&](int64_t i) -> value_type<It> { return in(i); });
  lambent::sort(on.queue, keys, callable_of(order), on.where);
  return write(on, result, count, [&](int64_t i) { return keys[i]; });
}

template <movable It, class Less = standard_less>
void stable_sort(const call& on, It first, It last, Less&& order = {}) {
  sort_into<value_type<It>>(on, first, last, first, length(first, last), order);
}

template <movable It, class Less = standard_less>
void sort(const call& on, It first, It last, Less&& order = {}) {
  stdpar::stable_sort(on, first, last, order);
}

template <movable It, movable Out, class Less = standard_less>
Out partial_sort_copy(const call& on, It first, It last, Out result, Out result_last, Less&& order = {}) {
  return sort_into<value_type<Out>>(on, first, last, result, smaller(length(first, last), length(result, result_last)),
                                    order);
}

// Quickselect. What is left at the end is not worth a launch.
template <movable It, class Less = standard_less>
void nth_element(const call& on, It first, It nth, It last, Less&& order = {}) {
  constexpr int64_t few = 4096;
  if (length(nth, last) == 0) return;
  const auto less = callable_of(order);
  for (std::uint64_t random = 0; length(first, last) > few;) {
    const auto sample = [&]() -> value_type<It> {
      random = random * 6364136223846793005 + 1442695040888963407;
      return *advanced(first, (random >> 16) % static_cast<std::uint64_t>(length(first, last)));
    };
    value_type<It> samples[] = {sample(), sample(), sample(), sample(), sample()};
    std::sort(std::begin(samples), std::end(samples), std::ref(order));
    const value_type<It> pivot = samples[2];
    auto is_below = [&](auto&& element) -> bool { return less(element, pivot); };
    auto is_not_above = [&](auto&& element) -> bool { return !less(pivot, element); };
    if (const It ties = stdpar::stable_partition(on, first, last, is_below); length(nth, ties) > 0) {
      last = ties;
    } else {
      first = stdpar::stable_partition(on, ties, last, is_not_above);
      if (length(nth, first) > 0) return;
    }
  }
  std::nth_element(first, nth, last, std::ref(order));
}

template <movable It, class Less = standard_less>
void partial_sort(const call& on, It first, It middle, It last, Less&& order = {}) {
  stdpar::nth_element(on, first, middle, last, order);
  stdpar::stable_sort(on, first, middle, order);
}

// The first index in [low, high) for which `is_past` holds, as it then does for all later ones; or `high`.
template <class Test>
int64_t bisect(int64_t low, int64_t high, const Test& is_past) {
  while (low < high) {
    const int64_t middle = low + ((high - low) >> 1);
    const bool is_in_lower_half = static_cast<bool>(is_past(middle));
    high = is_in_lower_half ? middle : high;
    low = is_in_lower_half ? low : middle + 1;
  }
  return low;
}

// The same, in time by the logarithm of the distance from `low`.
template <class Test>
int64_t gallop(int64_t low, int64_t high, const Test& is_past) {
  int64_t step = 1;
  for (; low + step <= high && !static_cast<bool>(is_past(low + step - 1)); step *= 2) low += step;
  return bisect(low, smaller(low + step - 1, high), is_past);
}

// Each item finds where its piece of the output starts in both inputs, and merges that piece.
template <class A, class B, class Out, class Less>
void merge_into(const call& on, const A& in1, int64_t count1, const B& in2, int64_t count2, const Out& out,
                const Less& less) {
  const int64_t count = count1 + count2, piece = machine_of(on.queue).is_gpu ? 16 : 1024;
  each(on, pieces(count, piece), [&](int64_t part) {
    const int64_t begin = part * piece;
    int64_t left = bisect(larger<int64_t>(begin - count2, 0), smaller(begin, count1),
                          [&](int64_t taken) { return less(in2(begin - 1 - taken), in1(taken)); });
    for (int64_t i = begin; i < smaller(begin + piece, count); ++i) {
      if (const int64_t right = i - left; left == count1 || (right < count2 && less(in2(right), in1(left)))) {
        out(i) = in2(right);
      } else {
        out(i) = in1(left++);
      }
    }
  });
}

template <indexable It, indexable Other, indexable Out, class Less = standard_less>
Out merge(const call& asked, It first, It last, Other other, Other other_last, Out result, Less&& order = {}) {
  const int64_t count1 = length(first, last), count2 = length(other, other_last);
  const indexed in1(first, count1);
  const indexed in2(other, count2);
  const indexed out(result, count1 + count2);
  const call on = with_one_device(asked, {count1 + count2, 30, 1},
                                  {in1.as_operand(false), in2.as_operand(false), out.as_operand(true)});
  merge_into(on, in1, count1, in2, count2, out, callable_of(order));
  return advanced(result, count1 + count2);
}

template <movable It, class Less = standard_less>
void inplace_merge(const call& asked, It first, It middle, It last, Less&& order = {}) {
  const int64_t count = length(first, last), count1 = length(first, middle);
  const indexed in(first, count);
  const call on = with_one_device(asked, {count, 30, 2}, {in.as_operand(true)});
  const auto staged = gather<value_type<It>>(on, count, [&](int64_t i) -> value_type<It> { return in(i); });
  merge_into(
      on, [&](int64_t i) -> auto& { return staged[i]; }, count1, [&](int64_t i) -> auto& { return staged[count1 + i]; },
      count - count1, in, callable_of(order));
}

template <class It, class Other, class Less>
struct two_sets {
  two_sets(const call& asked, It first, It last, Other other, Other other_last, Less& order)
      : count1(length(first, last)),
        count2(length(other, other_last)),
        in1(first, count1),
        in2(other, count2),
        less(callable_of(order)),
        on(for_selecting(asked, count1 + count2, in1, in2)) {}

  // The k-th of some equal elements has a partner if the other range has k such elements too. Each item finds how far
  // the serial algorithm would have come at the start of its piece, and goes on from there.
  verdicts find_partners(const auto& own, int64_t count, const auto& theirs, int64_t their_count) const {
    const verdicts has_partner = temporary<std::uint8_t>(on.queue, count, on.where);
    const int64_t piece = machine_of(on.queue).is_gpu ? 32 : 1024;
    each(on, pieces(count, piece), [&, &less = less](int64_t part) {
      const int64_t begin = part * piece;
      const int64_t earlier = begin - bisect(0, begin, [&](int64_t k) { return !less(own(k), own(begin)); });
      const int64_t first = bisect(0, their_count, [&](int64_t k) { return !less(theirs(k), own(begin)); });
      int64_t next =
          bisect(first, smaller(first + earlier, their_count), [&](int64_t k) { return less(own(begin), theirs(k)); });
      for (int64_t i = begin; i < smaller(begin + piece, count); ++i) {
        next = gallop(next, their_count, [&](int64_t k) { return !less(theirs(k), own(i)); });
        const bool is_equal = next < their_count && !less(own(i), theirs(next));
        has_partner[i] = is_equal;
        next += is_equal ? 1 : 0;
      }
    });
    return has_partner;
  }

  selection of_first(bool with_partner) const {
    return indices_where(on, find_partners(in1, count1, in2, count2), with_partner);
  }
  selection alone_in_second() const {
    return indices_where(on, find_partners(in2, count2, in1, count1), /*wanted=*/false);
  }

  template <class Out>
  Out merge_with_second(const auto& kept, int64_t count, Out result) const {
    const selection added = alone_in_second();
    merge_into(on, kept, count, through(added, in2), count_of(added), indexed(result, count + count_of(added)), less);
    return advanced(result, count + count_of(added));
  }

  int64_t count1, count2;
  indexed<It> in1;
  indexed<Other> in2;
  decltype(callable_of(std::declval<Less&>())) less;
  call on;
};

template <indexable It, indexable Other, class Less = standard_less>
bool includes(const call& on, It first, It last, Other other, Other other_last, Less&& order = {}) {
  return two_sets(on, first, last, other, other_last, order).alone_in_second().size() == 0;
}

template <indexable It, indexable Other, indexable Out, class Less = standard_less>
Out set_intersection(const call& on, It first, It last, Other other, Other other_last, Out result, Less&& order = {}) {
  const two_sets sets(on, first, last, other, other_last, order);
  const selection kept = sets.of_first(/*with_partner=*/true);
  return write(sets.on, result, count_of(kept), through(kept, sets.in1));
}

template <indexable It, indexable Other, indexable Out, class Less = standard_less>
Out set_difference(const call& on, It first, It last, Other other, Other other_last, Out result, Less&& order = {}) {
  const two_sets sets(on, first, last, other, other_last, order);
  const selection kept = sets.of_first(/*with_partner=*/false);
  return write(sets.on, result, count_of(kept), through(kept, sets.in1));
}

template <indexable It, indexable Other, indexable Out, class Less = standard_less>
Out set_union(const call& on, It first, It last, Other other, Other other_last, Out result, Less&& order = {}) {
  const two_sets sets(on, first, last, other, other_last, order);
  return sets.merge_with_second(sets.in1, sets.count1, result);
}

template <indexable It, indexable Other, indexable Out, class Less = standard_less>
Out set_symmetric_difference(const call& on, It first, It last, Other other, Other other_last, Out result,
                             Less&& order = {}) {
  const two_sets sets(on, first, last, other, other_last, order);
  const selection kept = sets.of_first(/*with_partner=*/false);
  return sets.merge_with_second(through(kept, sets.in1), count_of(kept), result);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
