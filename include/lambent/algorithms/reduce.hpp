// Combines all elements into one value. An operator need only be associative.
#pragma once

#include <lambent/detail/algorithms/reduce.hpp>
#include <lambent/detail/algorithms/select.hpp>
#include <lambent/detail/algorithms/terms.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
namespace detail::algorithms {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Result, class Source, class T, class Op, class Sum = typename Source::value_type>
Result reduce_terms(const queue& queue, const Source& terms, std::int64_t count, const T& init, const Op& op,
                    std::source_location where) {
  if (count == 0) return static_cast<Result>(init);
  return static_cast<Result>(
      reduce_all(queue, terms, count, running<Sum>(static_cast<Sum>(init)), hold_operator<Sum>(op), where));
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace detail::algorithms

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// The result has the common type of `init` and the elements. Halves accumulate as floats.
template <detail::sequence In, class T, class Op = std::plus<>>
detail::algorithms::reduced<T, In, Op> reduce(const queue& queue, In&& in, T init, const Op& op = {},
                                              std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = reduced<T, In, Op>;
  using Sum = widened<Result>;
  static_assert(
      std::is_constructible_v<Sum, const value_of<In>&>,
      "lambent::reduce: an element must convert to the type of init; use lambent::transform_reduce to make one");
  return reduce_terms<Result>(queue, convert_to<Sum>(elements_of(in)), count_of(in), init, op, where);
}

template <detail::sequence In, class T, class Op = std::plus<>>
detail::algorithms::reduced<T, In, Op> reduce(In&& in, T init, const Op& op = {},
                                              std::source_location where = std::source_location::current()) {
  return lambent::reduce(default_queue(where), in, init, op, where);
}

// Reduces function(x) for each element x.
template <detail::sequence In, class T, class Op, class Function>
detail::algorithms::reduced_through<T, Op, Function, In> transform_reduce(
    const queue& queue, In&& in, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = reduced_through<T, Op, Function, In>;
  return reduce_terms<Result>(queue, map_to<widened<Result>>(elements_of(in), hold(function)), count_of(in), init, op,
                              where);
}

template <detail::sequence In, class T, class Op, class Function>
detail::algorithms::reduced_through<T, Op, Function, In> transform_reduce(
    In&& in, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce(default_queue(where), in, init, op, function, where);
}

// Reduces function(x, y), over the shorter input.
template <detail::sequence In1, detail::sequence In2, class T, class Op, class Function>
detail::algorithms::reduced_through<T, Op, Function, In1, In2> transform_reduce(
    const queue& queue, In1&& in1, In2&& in2, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = reduced_through<T, Op, Function, In1, In2>;
  return reduce_terms<Result>(queue, zip_to<widened<Result>>(in1, in2, function), smaller(count_of(in1), count_of(in2)),
                              init, op, where);
}

template <detail::sequence In1, detail::sequence In2, class T, class Op, class Function>
detail::algorithms::reduced_through<T, Op, Function, In1, In2> transform_reduce(
    In1&& in1, In2&& in2, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce(default_queue(where), in1, in2, init, op, function, where);
}

// The sum of the products x * y.
template <detail::sequence In1, detail::sequence In2, class T>
auto transform_reduce(const queue& queue, In1&& in1, In2&& in2, T init,
                      std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce(queue, in1, in2, init, std::plus<>{}, std::multiplies<>{}, where);
}

template <detail::sequence In1, detail::sequence In2, class T>
auto transform_reduce(In1&& in1, In2&& in2, T init, std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce(default_queue(where), in1, in2, init, where);
}

// Reduces function(indices...), in row-major order.
template <std::size_t N, class T, class Op, class Function>
detail::algorithms::reduced_over<T, Op, Function, N> transform_reduce(
    const queue& queue, const range<N>& items, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = reduced_over<T, Op, Function, N>;
  return reduce_terms<Result>(queue, map_indices_to<widened<Result>>(items, function), count_items(items, where), init,
                              op, where);
}

template <std::size_t N, class T, class Op, class Function>
detail::algorithms::reduced_over<T, Op, Function, N> transform_reduce(
    const range<N>& items, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce(default_queue(where), items, init, op, function, where);
}

template <detail::sequence In, class Predicate>
std::size_t count_if(const queue& queue, In&& in, const Predicate& predicate,
                     std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  if (count_of(in) == 0) return 0;
  return static_cast<std::size_t>(reduce_all(queue, ones_where(elements_of(in), hold_predicate<In>(predicate)),
                                             count_of(in), running<std::int64_t>(), std::plus<>{}, where));
}

template <detail::sequence In, class Predicate>
std::size_t count_if(In&& in, const Predicate& predicate,
                     std::source_location where = std::source_location::current()) {
  return lambent::count_if(default_queue(where), in, predicate, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
