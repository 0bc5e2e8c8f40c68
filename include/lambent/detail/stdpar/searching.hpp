// The standard algorithms that change nothing.
#pragma once

#include <lambent/detail/stdpar/primitives.hpp>

namespace lambent::detail::algorithms::stdpar {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

using standard_less = const std::less<>;
using standard_equal = const std::equal_to<>;

template <indexable It, class Test>
It find_verdict(const call& on, It first, It last, Test& test, bool wanted) {
  const indexed in(first, length(first, last));
  const auto predicate = callable_of(test);
  return advanced(first, first_index(on, length(first, last),
                                     [&](int64_t i) { return static_cast<bool>(predicate(in(i))) == wanted; }));
}

template <indexable It, class Test>
It find_if(const call& on, It first, It last, Test& test) {
  return find_verdict(on, first, last, test, true);
}

template <indexable It, class Test>
It find_if_not(const call& on, It first, It last, Test& test) {
  return find_verdict(on, first, last, test, false);
}

template <indexable It, class T>
It find(const call& on, It first, It last, const T& value) {
  auto is_it = equal_to_value(value);
  return find_verdict(on, first, last, is_it, true);
}

template <indexable It, class Test>
bool all_of(const call& on, It first, It last, Test& test) {
  return length(find_verdict(on, first, last, test, false), last) == 0;
}

template <indexable It, class Test>
bool none_of(const call& on, It first, It last, Test& test) {
  return length(find_verdict(on, first, last, test, true), last) == 0;
}

template <indexable It, class Test>
bool any_of(const call& on, It first, It last, Test& test) {
  return !stdpar::none_of(on, first, last, test);
}

template <indexable It, class Test>
bool is_partitioned(const call& on, It first, It last, Test& test) {
  return stdpar::none_of(on, find_verdict(on, first, last, test, false), last, test);
}

template <indexable It, class Test>
int64_t count_if(const call& on, It first, It last, Test& test) {
  const indexed in(first, length(first, last));
  const auto predicate = callable_of(test);
  return sum_of<typename indexed<It>::index>(on, length(first, last), int64_t{0},
                                             [&](auto i) { return static_cast<bool>(predicate(in(i))); });
}

template <indexable It, class T>
int64_t count(const call& on, It first, It last, const T& value) {
  auto is_it = equal_to_value(value);
  return stdpar::count_if(on, first, last, is_it);
}

template <indexable It, indexable Other, class Equal = standard_equal>
std::pair<It, Other> mismatch(const call& on, It first, It last, Other other, Other other_last, Equal&& equal = {}) {
  const int64_t count = smaller(length(first, last), length(other, other_last));
  const indexed in1(first, count);
  const indexed in2(other, count);
  const auto predicate = callable_of(equal);
  const int64_t same = first_index(on, count, [&](int64_t i) { return !predicate(in1(i), in2(i)); });
  return {advanced(first, same), advanced(other, same)};
}

template <indexable It, indexable Other, class Equal = standard_equal>
  requires(!is_iterator<std::remove_cvref_t<Equal>>)
std::pair<It, Other> mismatch(const call& on, It first, It last, Other other, Equal&& equal = {}) {
  return stdpar::mismatch(on, first, last, other, advanced(other, length(first, last)), equal);
}

template <indexable It, indexable Other, class Equal = standard_equal>
  requires(!is_iterator<std::remove_cvref_t<Equal>>)
bool equal(const call& on, It first, It last, Other other, Equal&& equal = {}) {
  return length(stdpar::mismatch(on, first, last, other, equal).first, last) == 0;
}

template <indexable It, indexable Other, class Equal = standard_equal>
bool equal(const call& on, It first, It last, Other other, Other other_last, Equal&& equal = {}) {
  return length(first, last) == length(other, other_last) && stdpar::equal(on, first, last, other, equal);
}

template <indexable It, indexable Other, class Less = standard_less>
bool lexicographical_compare(const call& on, It first, It last, Other other, Other other_last, Less&& order = {}) {
  const auto less = callable_of(order);
  auto is_tie = [&](auto&& a, auto&& b) { return !less(a, b) && !less(b, a); };
  auto [own, theirs] = stdpar::mismatch(on, first, last, other, other_last, is_tie);
  return length(theirs, other_last) != 0 && (length(own, last) == 0 || order(*own, *theirs));
}

// The first of `count` starts, or else `last`.
template <indexable It, class Test>
It find_start(const call& on, It first, It last, int64_t count, const Test& test) {
  const int64_t found = first_index(on, count, test);
  return found < count ? advanced(first, found) : last;
}

template <indexable It, class Equal = standard_equal>
It adjacent_find(const call& on, It first, It last, Equal&& equal = {}) {
  const indexed in(first, length(first, last));
  const auto predicate = callable_of(equal);
  return find_start(on, first, last, length(first, last) - 1, [&](int64_t i) { return predicate(in(i), in(i + 1)); });
}

template <indexable It, indexable Other, class Equal = standard_equal>
It find_first_of(const call& on, It first, It last, Other other, Other other_last, Equal&& equal = {}) {
  const int64_t choices = length(other, other_last);
  const indexed in1(first, length(first, last));
  const indexed in2(other, choices);
  const auto predicate = callable_of(equal);
  return find_start(on, first, last, length(first, last), [&](int64_t i) {
    int64_t k = 0;
    while (k < choices && !predicate(in1(i), in2(k))) ++k;
    return k < choices;
  });
}

template <indexable It, indexable Other, class Equal>
It find_sequence(const call& on, It first, It last, Other other, Other other_last, Equal& equal, bool from_end) {
  const int64_t size = length(other, other_last), starts = length(first, last) - size + 1;
  const indexed in1(first, length(first, last));
  const indexed in2(other, size);
  const auto predicate = callable_of(equal);
  const auto start_of = [&](int64_t i) { return from_end ? starts - 1 - i : i; };
  const int64_t found = first_index(on, starts, [&](int64_t i) {
    int64_t k = 0;
    while (k < size && predicate(in1(start_of(i) + k), in2(k))) ++k;
    return k == size;
  });
  return found < starts ? advanced(first, start_of(found)) : last;
}

template <indexable It, indexable Other, class Equal = standard_equal>
It search(const call& on, It first, It last, Other other, Other other_last, Equal&& equal = {}) {
  return find_sequence(on, first, last, other, other_last, equal, /*from_end=*/false);
}

template <indexable It, indexable Other, class Equal = standard_equal>
It find_end(const call& on, It first, It last, Other other, Other other_last, Equal&& equal = {}) {
  return find_sequence(on, first, last, other, other_last, equal, /*from_end=*/true);
}

// Only the start of a run counts its length, which keeps the work linear.
template <indexable It, class T, class Equal = standard_equal>
It search_n(const call& on, It first, It last, int64_t size, const T& value, Equal&& equal = {}) {
  if (size <= 0) return first;
  const indexed in(first, length(first, last));
  const auto predicate = callable_of(equal);
  return find_start(on, first, last, length(first, last) - size + 1, [&](int64_t i) {
    if (i > 0 && predicate(in(i - 1), value)) return false;
    int64_t k = 0;
    while (k < size && predicate(in(i + k), value)) ++k;
    return k == size;
  });
}

// The first element after the first for which `offends(in, less, index)`.
template <indexable It, class Less, class Offends>
It find_disorder(const call& on, It first, It last, Less& order, const Offends& offends) {
  const int64_t count = length(first, last);
  const indexed in(first, count);
  const auto less = callable_of(order);
  return advanced(first, first_index(on, count - 1, [&](int64_t i) { return offends(in, less, i + 1); }) + 1);
}

template <indexable It, class Less = standard_less>
It is_sorted_until(const call& on, It first, It last, Less&& order = {}) {
  return find_disorder(on, first, last, order, [](auto& in, auto& less, int64_t i) { return less(in(i), in(i - 1)); });
}

template <indexable It, class Less = standard_less>
It is_heap_until(const call& on, It first, It last, Less&& order = {}) {
  return find_disorder(on, first, last, order,
                       [](auto& in, auto& less, int64_t i) { return less(in((i - 1) >> 1), in(i)); });
}

template <indexable It, class Less = standard_less>
bool is_sorted(const call& on, It first, It last, Less&& order = {}) {
  return length(stdpar::is_sorted_until(on, first, last, order), last) == 0;
}

template <indexable It, class Less = standard_less>
bool is_heap(const call& on, It first, It last, Less&& order = {}) {
  return length(stdpar::is_heap_until(on, first, last, order), last) == 0;
}

// Of equal ones the first, or with `FromEnd` the last.
template <extreme Wanted, bool FromEnd, movable It, class Less>
It extreme_element(const call& on, It first, It last, Less& order) {
  const int64_t count = length(first, last);
  const indexed in(first, count);
  const auto source =
      source_of<value_type<It>>([in, count](int64_t i) -> value_type<It> { return in(FromEnd ? count - 1 - i : i); });
  const auto found = static_cast<int64_t>(find_extreme<Wanted>(on.queue, source, count, callable_of(order), on.where));
  return advanced(first, FromEnd && count > 0 ? count - 1 - found : found);
}

template <movable It, class Less = standard_less>
It min_element(const call& on, It first, It last, Less&& order = {}) {
  return extreme_element<extreme::smallest, false>(on, first, last, order);
}

template <movable It, class Less = standard_less>
It max_element(const call& on, It first, It last, Less&& order = {}) {
  return extreme_element<extreme::largest, false>(on, first, last, order);
}

template <movable It, class Less = standard_less>
std::pair<It, It> minmax_element(const call& on, It first, It last, Less&& order = {}) {
  return {stdpar::min_element(on, first, last, order), extreme_element<extreme::largest, true>(on, first, last, order)};
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
