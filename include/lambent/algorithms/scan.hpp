// Running sums. An operator need only be associative, and the output may be the input.
#pragma once

#include <lambent/detail/algorithms/scan.hpp>
#include <lambent/detail/algorithms/sum_types.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Accumulates in the common type of the input's and the output's elements, and halves as floats.
template <detail::sequence In, detail::sequence Out, class Op = std::plus<>>
event inclusive_scan(const queue& asked, In&& in, Out&& out, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Sum = widened<result_of<value_of<In>, value_of<Out>, Op>>;
  check_one_to_one("inclusive_scan", in, out, count_of(in), where);
  const queue queue =
      choose_queue(asked, {count_of(in), 8, 2}, {read_operand(in), written_operand(out, count_of(in))}, where);
  return run_anywhere(queue, [&](const lambent::queue& chosen) {
    return scan<scan_kind::inclusive>(chosen, convert_to<Sum>(elements_of(in)), elements_of(out), count_of(in),
                                      running<Sum>(), hold_operator<Sum>(op), where);
  });
}

template <detail::sequence In, detail::sequence Out, class Op = std::plus<>>
event inclusive_scan(In&& in, Out&& out, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  return lambent::inclusive_scan(default_queue(where), in, out, op, where);
}

// Likewise, and the type of `init` counts too.
template <detail::sequence In, detail::sequence Out, class T, class Op = std::plus<>>
event exclusive_scan(const queue& asked, In&& in, Out&& out, T init, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Sum = widened<result_of<T, common_or_first<value_of<In>, value_of<Out>>, Op>>;
  check_one_to_one("exclusive_scan", in, out, count_of(in), where);
  const queue queue =
      choose_queue(asked, {count_of(in), 8, 2}, {read_operand(in), written_operand(out, count_of(in))}, where);
  return run_anywhere(queue, [&](const lambent::queue& chosen) {
    return scan<scan_kind::exclusive>(chosen, convert_to<Sum>(elements_of(in)), elements_of(out), count_of(in),
                                      running<Sum>(static_cast<Sum>(init)), hold_operator<Sum>(op), where);
  });
}

template <detail::sequence In, detail::sequence Out, class T, class Op = std::plus<>>
event exclusive_scan(In&& in, Out&& out, T init, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  return lambent::exclusive_scan(default_queue(where), in, out, init, op, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
