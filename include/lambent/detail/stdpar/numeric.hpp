// The algorithms of <numeric>. Unlike Lambent's own, they work in the type of the start value.
#pragma once

#include <lambent/detail/stdpar/primitives.hpp>

namespace lambent::detail::algorithms::stdpar {

// Each term is converted first. To round it to an integer would give another sum than to round each partial sum.
template <class T, class Term, class Op>
concept accumulates =
    storable<T> && std::is_convertible_v<Term, T> &&
    !(std::is_integral_v<T> && std::is_floating_point_v<std::remove_cvref_t<Term>>) && std::is_invocable_v<Op&, T&, T&>;

template <class F, class... It>
using term_of = std::invoke_result_t<F&, decltype(*std::declval<It&>())...>;

inline namespace LAMBENT_LAUNCH_NAMESPACE {

using standard_plus = const std::plus<>;

template <indexable It, class T, class Op, class F>
  requires accumulates<T, term_of<F, It>, Op>
T transform_reduce(const call& on, It first, It last, T init, Op& op, F& f) {
  const indexed in(first, length(first, last));
  return fold<typename indexed<It>::index, std::contiguous_iterator<It>>(
      on, length(first, last), init, callable_of(op),
      [in, function = callable_of(f)](auto i) -> T { return function(in(i)); });
}

template <indexable It, indexable Other, class T, class Op = standard_plus, class F = const std::multiplies<>>
  requires accumulates<T, term_of<F, It, Other>, Op>
T transform_reduce(const call& on, It first, It last, Other other, T init, Op&& op = {}, F&& f = {}) {
  const indexed in1(first, length(first, last));
  const indexed in2(other, length(first, last));
  return fold < int64_t, std::contiguous_iterator<It> && std::contiguous_iterator < Other >>
                                                             (on, length(first, last), init, callable_of(op),
                                                              [in1, in2, function = callable_of(f)](int64_t i) -> T {
                                                                return function(in1(i), in2(i));
                                                              });
}

template <indexable It, class T = value_type<It>, class Op = standard_plus>
  requires accumulates<T, term_of<unchanged, It>, Op>
T reduce(const call& on, It first, It last, T init = {}, Op&& op = {}) {
  unchanged same;
  return stdpar::transform_reduce(on, first, last, init, op, same);
}

template <scan_kind Kind, indexable It, indexable Out, class T, class Op, class F>
Out scan_into(const call& asked, It first, It last, Out result, const running<T>& init, Op& op, F& f) {
  const int64_t count = length(first, last);
  if (count == 0) return result;
  const indexed in(first, count);
  const indexed out(result, count);
  const call on = with_one_device(asked, {count, 8, 2}, {in.as_operand(false), out.as_operand(true)});
  const auto source = source_of<T>([in, function = callable_of(f)](int64_t i) -> T { return function(in(i)); });
  run_anywhere(on.queue, [&](const queue& chosen) {
    return scan<Kind>(chosen, source, sink<T, indexed<Out>>{out}, count, init, callable_of(op), on.where);
  });
  return advanced(result, count);
}

template <indexable It, indexable Out, class T, class Op, class F>
  requires accumulates<T, term_of<F, It>, Op>
Out transform_exclusive_scan(const call& on, It first, It last, Out result, T init, Op& op, F& f) {
  return scan_into<scan_kind::exclusive>(on, first, last, result, running<T>(init), op, f);
}

template <indexable It, indexable Out, class Op, class F, class T>
  requires accumulates<T, term_of<F, It>, Op>
Out transform_inclusive_scan(const call& on, It first, It last, Out result, Op& op, F& f, T init) {
  return scan_into<scan_kind::inclusive>(on, first, last, result, running<T>(init), op, f);
}

template <indexable It, indexable Out, class Op, class F, class T = std::remove_cvref_t<term_of<F, It>>>
  requires accumulates<T, T, Op>
Out transform_inclusive_scan(const call& on, It first, It last, Out result, Op& op, F& f) {
  return scan_into<scan_kind::inclusive>(on, first, last, result, running<T>(), op, f);
}

template <indexable It, indexable Out, class T, class Op = standard_plus>
  requires accumulates<T, term_of<unchanged, It>, Op>
Out exclusive_scan(const call& on, It first, It last, Out result, T init, Op&& op = {}) {
  unchanged same;
  return scan_into<scan_kind::exclusive>(on, first, last, result, running<T>(init), op, same);
}

template <indexable It, indexable Out, class Op, class T>
  requires accumulates<T, term_of<unchanged, It>, Op>
Out inclusive_scan(const call& on, It first, It last, Out result, Op& op, T init) {
  unchanged same;
  return scan_into<scan_kind::inclusive>(on, first, last, result, running<T>(init), op, same);
}

template <indexable It, indexable Out, class Op = standard_plus>
  requires accumulates<value_type<It>, term_of<unchanged, It>, Op>
Out inclusive_scan(const call& on, It first, It last, Out result, Op&& op = {}) {
  unchanged same;
  return scan_into<scan_kind::inclusive>(on, first, last, result, running<value_type<It>>(), op, same);
}

template <indexable It, indexable Out, class Op = const std::minus<>>
Out adjacent_difference(const call& on, It first, It last, Out result, Op&& op = {}) {
  const int64_t count = length(first, last);
  const indexed in(first, count);
  const indexed out(result, count);
  const auto function = callable_of(op);
  each(on, count, [&](int64_t i) {
    if (i == 0) {
      out(i) = in(i);
    } else {
      out(i) = function(in(i), in(i - 1));
    }
  });
  return advanced(result, count);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
