// Running sums. An operator need only be associative, and the output may be the input.
#pragma once

#include <lambent/detail/algorithms/scan.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Accumulates in the type of the input's elements.
template <detail::sequence In, detail::sequence Out, class Op = std::plus<>>
event inclusive_scan(const queue& queue, In&& in, Out&& out, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  check_operator<value_of<In>, Op>();
  check_one_to_one("inclusive_scan", in, out, count_of(in), where);
  return scan<scan_kind::inclusive>(queue, elements_of(in), elements_of(out), count_of(in), running<value_of<In>>(),
                                    hold(op), where);
}

template <detail::sequence In, detail::sequence Out, class Op = std::plus<>>
event inclusive_scan(In&& in, Out&& out, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  return lambent::inclusive_scan(default_queue(where), in, out, op, where);
}

// Accumulates in the type of `init`.
template <detail::sequence In, detail::sequence Out, class T, class Op = std::plus<>>
event exclusive_scan(const queue& queue, In&& in, Out&& out, T init, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  check_operator<T, Op>();
  check_one_to_one("exclusive_scan", in, out, count_of(in), where);
  return scan<scan_kind::exclusive>(queue, convert_to<T>(elements_of(in)), elements_of(out), count_of(in),
                                    running<T>(init), hold(op), where);
}

template <detail::sequence In, detail::sequence Out, class T, class Op = std::plus<>>
event exclusive_scan(In&& in, Out&& out, T init, const Op& op = {},
                     std::source_location where = std::source_location::current()) {
  return lambent::exclusive_scan(default_queue(where), in, out, init, op, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
