// Fills and copies sequences.
#pragma once

#include <lambent/detail/algorithms/operands.hpp>
#include <lambent/detail/algorithms/select.hpp>
#include <lambent/parallel_for.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <detail::sequence Out, class T = detail::algorithms::value_of<Out>>
event fill(const queue& queue, Out&& out, const T& value,
           std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  const auto kernel = [to = elements_of(out), element = static_cast<value_of<Out>>(value)](std::int64_t i) {
    to[i] = element;
  };
  return lambent::parallel_for(queue, count_of(out), kernel, where);
}

template <detail::sequence Out, class T = detail::algorithms::value_of<Out>>
event fill(Out&& out, const T& value, std::source_location where = std::source_location::current()) {
  return lambent::fill(default_queue(where), out, value, where);
}

template <detail::sequence In, detail::sequence Out>
event copy(const queue& queue, In&& in, Out&& out, std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  check_one_to_one("copy", in, out, count_of(in), where);
  const auto kernel = [from = elements_of(in), to = elements_of(out)](std::int64_t i) { to[i] = from[i]; };
  return lambent::parallel_for(queue, count_of(in), kernel, where);
}

template <detail::sequence In, detail::sequence Out>
event copy(In&& in, Out&& out, std::source_location where = std::source_location::current()) {
  return lambent::copy(default_queue(where), in, out, where);
}

// Keeps the order, and returns how many elements it kept. The output needs room only for those.
template <detail::sequence In, detail::sequence Out, class Predicate>
std::size_t copy_if(const queue& asked, In&& in, Out&& out, const Predicate& predicate,
                    std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  const std::int64_t count = count_of(in), capacity = smaller(count_of(out), count);
  check_overlap("copy_if", "input and output", footprint_of(in, count), footprint_of(out, capacity), sharing::none,
                where);
  const queue queue = choose_queue(asked, {count, 30, 2, /*has_result=*/true},
                                   {read_operand(in), written_operand(out, capacity, true)}, where);
  const auto kept = static_cast<std::size_t>(run_anywhere(queue, [&](const lambent::queue& chosen) {
    return compact(chosen, elements_of(in), count, elements_of(out), capacity, hold_predicate<In>(predicate), where);
  }));
  detail::check_output_length("copy_if", detail::length_of(out), kept, where);
  return kept;
}

template <detail::sequence In, detail::sequence Out, class Predicate>
std::size_t copy_if(In&& in, Out&& out, const Predicate& predicate,
                    std::source_location where = std::source_location::current()) {
  return lambent::copy_if(default_queue(where), in, out, predicate, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
