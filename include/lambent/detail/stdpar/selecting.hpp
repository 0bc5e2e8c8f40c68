// The standard algorithms that keep some elements, in their order.
#pragma once

#include <lambent/detail/stdpar/searching.hpp>

namespace lambent::detail::algorithms::stdpar {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// These two keep each element for which keeps(in, index).
template <indexable It, indexable Out, class Keeps>
Out copy_where(const call& asked, It first, It last, Out result, const Keeps& keeps) {
  const indexed in(first, length(first, last));
  const call on = for_selecting(asked, length(first, last), in);
  const selection kept = select(on, length(first, last), [&](int64_t i) { return keeps(in, i); });
  return write(on, result, count_of(kept), through(kept, in));
}

template <movable It, class Keeps>
It keep_where(const call& asked, It first, It last, const Keeps& keeps) {
  const indexed in(first, length(first, last));
  const call on = for_selecting(asked, length(first, last), in);
  const selection kept = select(on, length(first, last), [&](int64_t i) { return keeps(in, i); });
  return rewrite(on, first, count_of(kept), through(kept, in));
}

template <class Test>
auto has_verdict(Test& test, bool wanted) {
  return [predicate = callable_of(test), wanted](auto& in, int64_t i) {
    return static_cast<bool>(predicate(in(i))) == wanted;
  };
}

template <class Equal>
auto starts_a_run(Equal& equal) {
  return [predicate = callable_of(equal)](auto& in, int64_t i) { return i == 0 || !predicate(in(i - 1), in(i)); };
}

template <indexable It, indexable Out, class Test>
Out copy_if(const call& on, It first, It last, Out result, Test& test) {
  return copy_where(on, first, last, result, has_verdict(test, true));
}

template <indexable It, indexable Out, class Test>
Out remove_copy_if(const call& on, It first, It last, Out result, Test& test) {
  return copy_where(on, first, last, result, has_verdict(test, false));
}

template <indexable It, indexable Out, class T>
Out remove_copy(const call& on, It first, It last, Out result, const T& value) {
  auto is_it = equal_to_value(value);
  return stdpar::remove_copy_if(on, first, last, result, is_it);
}

template <indexable It, indexable Out, class Equal = standard_equal>
Out unique_copy(const call& on, It first, It last, Out result, Equal&& equal = {}) {
  return copy_where(on, first, last, result, starts_a_run(equal));
}

template <movable It, class Test>
It remove_if(const call& on, It first, It last, Test& test) {
  return keep_where(on, first, last, has_verdict(test, false));
}

template <movable It, class T>
It remove(const call& on, It first, It last, const T& value) {
  auto is_it = equal_to_value(value);
  return stdpar::remove_if(on, first, last, is_it);
}

template <movable It, class Equal = standard_equal>
It unique(const call& on, It first, It last, Equal&& equal = {}) {
  return keep_where(on, first, last, starts_a_run(equal));
}

template <class Indexed, class Test>
std::pair<selection, selection> split(const call& on, const Indexed& in, int64_t count, Test& test) {
  const auto predicate = callable_of(test);
  const verdicts judged = judge(on, count, [&](int64_t i) { return static_cast<bool>(predicate(in(i))); });
  return {indices_where(on, judged, true), indices_where(on, judged, false)};
}

template <indexable It, indexable Yes, indexable No, class Test>
std::pair<Yes, No> partition_copy(const call& asked, It first, It last, Yes yes, No no, Test& test) {
  const indexed in(first, length(first, last));
  const call on = for_selecting(asked, length(first, last), in);
  const auto [passed, failed] = split(on, in, length(first, last), test);
  return {write(on, yes, count_of(passed), through(passed, in)), write(on, no, count_of(failed), through(failed, in))};
}

template <movable It, class Test>
It stable_partition(const call& asked, It first, It last, Test& test) {
  const indexed in(first, length(first, last));
  const call on = for_selecting(asked, length(first, last), in);
  const std::pair<selection, selection> parts = split(on, in, length(first, last), test);
  const int64_t passed = count_of(parts.first);
  rewrite(on, first, length(first, last),
          [&](int64_t i) -> value_type<It> { return in(i < passed ? parts.first[i] : parts.second[i - passed]); });
  return advanced(first, passed);
}

template <movable It, class Test>
It partition(const call& on, It first, It last, Test& test) {
  return stdpar::stable_partition(on, first, last, test);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
