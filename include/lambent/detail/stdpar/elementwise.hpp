// The standard algorithms in which each element's place follows from its index.
#pragma once

#include <lambent/detail/stdpar/primitives.hpp>

namespace lambent::detail::algorithms::stdpar {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <indexable It, class F>
It for_each_n(const call& on, It first, int64_t count, F& f) {
  const indexed in(first, count);
  const auto function = callable_of(f);
  each<typename indexed<It>::index>(on, count, [&](auto i) { function(in(i)); });
  return advanced(first, larger<int64_t>(count, 0));
}

template <indexable It, class F>
void for_each(const call& on, It first, It last, F& f) {
  stdpar::for_each_n(on, first, length(first, last), f);
}

template <indexable It, indexable Out, class F>
Out transform(const call& on, It first, It last, Out result, F& f) {
  const int64_t count = length(first, last);
  const indexed in(first, count);
  const indexed out(result, count);
  const auto function = callable_of(f);
  each<typename indexed<It>::index>(on, count, [&](auto i) { out(i) = function(in(i)); });
  return advanced(result, count);
}

template <indexable It, indexable Other, indexable Out, class F>
Out transform(const call& on, It first, It last, Other other, Out result, F& f) {
  const int64_t count = length(first, last);
  const indexed in1(first, count);
  const indexed in2(other, count);
  const indexed out(result, count);
  const auto function = callable_of(f);
  each<typename indexed<It>::index>(on, count, [&](auto i) { out(i) = function(in1(i), in2(i)); });
  return advanced(result, count);
}

template <indexable It, indexable Out>
Out copy(const call& on, It first, It last, Out result) {
  unchanged same;
  return stdpar::transform(on, first, last, result, same);
}

template <indexable It, indexable Out>
Out copy_n(const call& on, It first, int64_t count, Out result) {
  return stdpar::copy(on, first, advanced(first, larger<int64_t>(count, 0)), result);
}

template <indexable It, indexable Out>
Out move(const call& on, It first, It last, Out result) {
  auto moved = [](auto&& element) -> decltype(auto) { return std::move(element); };
  return stdpar::transform(on, first, last, result, moved);
}

template <indexable It, class T>
It fill_n(const call& on, It first, int64_t count, const T& value) {
  return write(on, first, count, [&](int64_t) -> const T& { return value; });
}

template <indexable It, class T>
void fill(const call& on, It first, It last, const T& value) {
  stdpar::fill_n(on, first, length(first, last), value);
}

template <indexable It, class F>
It generate_n(const call& on, It first, int64_t count, F& f) {
  return write(on, first, count, [function = callable_of(f)](int64_t) -> decltype(auto) { return function(); });
}

template <indexable It, class F>
void generate(const call& on, It first, It last, F& f) {
  stdpar::generate_n(on, first, length(first, last), f);
}

template <indexable It, class Test, class T>
void replace_if(const call& on, It first, It last, Test& test, const T& value) {
  const indexed in(first, length(first, last));
  const auto predicate = callable_of(test);
  each(on, length(first, last), [&](int64_t i) {
    if (predicate(in(i))) in(i) = value;
  });
}

template <indexable It, class T>
void replace(const call& on, It first, It last, const T& old, const T& value) {
  auto is_old = equal_to_value(old);
  stdpar::replace_if(on, first, last, is_old, value);
}

template <indexable It, indexable Out, class Test, class T>
Out replace_copy_if(const call& on, It first, It last, Out result, Test& test, const T& value) {
  const int64_t count = length(first, last);
  const indexed in(first, count);
  const indexed out(result, count);
  const auto predicate = callable_of(test);
  each(on, count, [&](int64_t i) {
    if (predicate(in(i))) {
      out(i) = value;
    } else {
      out(i) = in(i);
    }
  });
  return advanced(result, count);
}

template <indexable It, indexable Out, class T>
Out replace_copy(const call& on, It first, It last, Out result, const T& old, const T& value) {
  auto is_old = equal_to_value(old);
  return stdpar::replace_copy_if(on, first, last, result, is_old, value);
}

template <indexable It, indexable Other>
Other swap_ranges(const call& on, It first, It last, Other other) {
  const int64_t count = length(first, last);
  const indexed in1(first, count);
  const indexed in2(other, count);
  each(on, count, [&](int64_t i) {
    using std::swap;
    swap(in1(i), in2(i));
  });
  return advanced(other, count);
}

template <indexable It>
void reverse(const call& on, It first, It last) {
  const int64_t count = length(first, last);
  const indexed in(first, count);
  each(on, count / 2, [&](int64_t i) {
    using std::swap;
    swap(in(i), in(count - 1 - i));
  });
}

// Element i of the output is the input's at source(i).
template <indexable It, indexable Out, class Source>
Out permute(const call& on, It first, int64_t count, Out result, const Source& source) {
  const indexed in(first, count);
  const indexed out(result, count);
  each(on, count, [&](int64_t i) { out(i) = in(source(i)); });
  return advanced(result, count);
}

template <indexable It, indexable Out>
Out reverse_copy(const call& on, It first, It last, Out result) {
  const int64_t count = length(first, last);
  return permute(on, first, count, result, [&](int64_t i) { return count - 1 - i; });
}

inline int64_t rotated(int64_t index, int64_t by, int64_t count) {
  return index + by < count ? index + by : index + by - count;
}

template <indexable It, indexable Out>
Out rotate_copy(const call& on, It first, It middle, It last, Out result) {
  const int64_t count = length(first, last), by = length(first, middle);
  return permute(on, first, count, result, [&](int64_t i) { return rotated(i, by, count); });
}

// Moves `count` elements, which come from `by` further on, round the end.
template <movable It>
void move_within(const call& asked, It first, It last, It result, int64_t count, int64_t by) {
  const int64_t size = length(first, last);
  const indexed in(first, size);
  rewrite(with_one_device(asked, {count, 4, 2}, {in.as_operand(true)}), result, count,
          [&](int64_t i) -> value_type<It> { return in(rotated(i, by, size)); });
}

template <movable It>
It rotate(const call& on, It first, It middle, It last) {
  move_within(on, first, last, first, length(first, last), length(first, middle));
  return advanced(first, length(middle, last));
}

template <movable It>
It shift_left(const call& on, It first, It last, int64_t by) {
  const int64_t kept = larger<int64_t>(length(first, last) - by, 0);
  if (by > 0) move_within(on, first, last, first, kept, by);
  return by > 0 ? advanced(first, kept) : last;
}

template <movable It>
It shift_right(const call& on, It first, It last, int64_t by) {
  by = smaller(larger<int64_t>(by, 0), length(first, last));
  if (by > 0) move_within(on, first, last, advanced(first, by), length(first, last) - by, 0);
  return advanced(first, by);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
