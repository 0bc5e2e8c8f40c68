// Reductions that leave their result in out[0]. Over buffers they do not wait, and can be recorded.
#pragma once

#include <lambent/detail/algorithms/reduce.hpp>
#include <lambent/detail/algorithms/terms.hpp>

namespace lambent {
namespace detail::algorithms {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Source, class Out, class T, class Op, class Sum = typename Source::value_type>
event reduce_to_first(const queue& queue, const Source& source, std::int64_t count, Out& out, const T& init,
                      const Op& op, std::source_location where) {
  check_output_length("reduce_into", length_of(out), 1, where);
  const auto start = static_cast<Sum>(init);
  const buffer<Sum> sum =
      count > 0 ? reduce_to_buffer(queue, source, count, running<Sum>(start), hold_operator<Sum>(op), where)
                : temporary<Sum>(queue, 1, where);
  const auto kernel = [=, to = elements_of(out)](int) {
    to[0] = static_cast<value_of<Out>>(count > 0 ? sum[0] : start);
  };
  return lambent::parallel_for(queue, 1, kernel, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace detail::algorithms

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <detail::sequence In, detail::sequence Out, class T, class Op = std::plus<>>
event reduce_into(const queue& queue, In&& in, Out&& out, T init, const Op& op = {},
                  std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  return reduce_to_first(queue, convert_to<widened<reduced<T, In, Op>>>(elements_of(in)), count_of(in), out, init, op,
                         where);
}

template <detail::sequence In, detail::sequence Out, class T, class Op = std::plus<>>
event reduce_into(In&& in, Out&& out, T init, const Op& op = {},
                  std::source_location where = std::source_location::current()) {
  return lambent::reduce_into(default_queue(where), in, out, init, op, where);
}

template <detail::sequence In, detail::sequence Out, class T, class Op, class Function,
          class Result = detail::algorithms::reduced_through<T, Op, Function, In>>
event transform_reduce_into(const queue& queue, In&& in, Out&& out, T init, const Op& op, const Function& function,
                            std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  return reduce_to_first(queue, map_to<widened<Result>>(elements_of(in), hold(function)), count_of(in), out, init, op,
                         where);
}

template <detail::sequence In, detail::sequence Out, class T, class Op, class Function>
event transform_reduce_into(In&& in, Out&& out, T init, const Op& op, const Function& function,
                            std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce_into(default_queue(where), in, out, init, op, function, where);
}

template <detail::sequence In1, detail::sequence In2, detail::sequence Out, class T, class Op, class Function,
          class Result = detail::algorithms::reduced_through<T, Op, Function, In1, In2>>
event transform_reduce_into(const queue& queue, In1&& in1, In2&& in2, Out&& out, T init, const Op& op,
                            const Function& function, std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  return reduce_to_first(queue, zip_to<widened<Result>>(in1, in2, function), smaller(count_of(in1), count_of(in2)), out,
                         init, op, where);
}

template <detail::sequence In1, detail::sequence In2, detail::sequence Out, class T, class Op, class Function,
          class = detail::algorithms::mapped_type<Function, In1, In2>>
event transform_reduce_into(In1&& in1, In2&& in2, Out&& out, T init, const Op& op, const Function& function,
                            std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce_into(default_queue(where), in1, in2, out, init, op, function, where);
}

template <std::size_t N, detail::sequence Out, class T, class Op, class Function>
event transform_reduce_into(const queue& queue, const range<N>& items, Out&& out, T init, const Op& op,
                            const Function& function, std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  return reduce_to_first(queue, map_indices_to<widened<reduced_over<T, Op, Function, N>>>(items, function),
                         count_items(items, where), out, init, op, where);
}

template <std::size_t N, detail::sequence Out, class T, class Op, class Function>
event transform_reduce_into(const range<N>& items, Out&& out, T init, const Op& op, const Function& function,
                            std::source_location where = std::source_location::current()) {
  return lambent::transform_reduce_into(default_queue(where), items, out, init, op, function, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
