// The iterations of an OpenMP loop, as indices from 0.
#pragma once

namespace lambent::detail::openmp {

template <bool Condition, class Then, class Else>
struct choice {
  using type = Then;
};
template <class Then, class Else>
struct choice<false, Then, Else> {
  using type = Else;
};

template <bool>
struct tag {};

enum loop_test { less, at_most, greater, at_least, unequal };

template <class Index>
struct axis {
  long count;  // negative if a kernel cannot count so
  long step;
  Index index;  // only for its type
};

template <class T>
using index_for = typename choice<__is_integral(T) && sizeof(T) <= sizeof(int), int, long>::type;

// As in Clang, the first test is made as it is written, and then the bound gets the variable's type.
template <class T, class Bound>
__int128 distance(tag<true> /*of integers*/, loop_test test, const T& first, const Bound& bound) {
  if (test != unequal && (test <= at_most ? bound < first : first < bound)) return test <= at_most ? -1 : 1;
  return static_cast<__int128>(static_cast<T>(bound)) - first;
}

template <class T, class Bound>
__int128 distance(tag<false>, loop_test, T first, Bound bound) {
  return bound - first;
}

template <loop_test Test, class T, class Bound>
axis<index_for<T>> axis_of(const T& first, const Bound& bound, long step) {
  const bool ascends = Test == unequal ? step > 0 : Test <= at_most;
  const __int128 stride = ascends ? step : -step, most = sizeof(index_for<T>) == 4 ? __INT_MAX__ : __LONG_MAX__;
  const __int128 span = (ascends ? 1 : -1) * distance(tag<__is_integral(T)>(), Test, first, bound) +
                        (Test == at_most || Test == at_least);
  if (stride <= 0 || span > most || (Test == unequal && span < 0)) return {-1, step, 0};
  return {span > 0 ? (static_cast<long>(span) - 1) / static_cast<long>(stride) + 1 : 0, step, 0};
}

template <class T, class Index>
T value_at(T first, Index index, long step) {
  return static_cast<T>(first + index * static_cast<Index>(step));
}

template <class... Index>
struct nest {
  long counts[sizeof...(Index)];

  // Negative if a kernel cannot count so.
  long items() const {
    long product = 1;
    for (const long count : counts) {
      if (count < 0 || __builtin_mul_overflow(product, count, &product)) return -1;
    }
    return product;
  }
};

template <class... Index>
nest<Index...> nest_of(const axis<Index>&... axes) {
  return {{axes.count...}};
}

// What a range-based `for` would use.
template <class T, unsigned long N>
T* begin_of(T (&array)[N]) {
  return array;
}
template <class T, unsigned long N>
T* end_of(T (&array)[N]) {
  return array + N;
}
template <class Range>
auto begin_of(Range& range) -> decltype(range.begin()) {
  return range.begin();
}
template <class Range>
auto end_of(Range& range) -> decltype(range.end()) {
  return range.end();
}
template <class Range, class... None>
auto begin_of(Range& range, None...) -> decltype(begin(range)) {
  return begin(range);
}
template <class Range, class... None>
auto end_of(Range& range, None...) -> decltype(end(range)) {
  return end(range);
}

}  // namespace lambent::detail::openmp
