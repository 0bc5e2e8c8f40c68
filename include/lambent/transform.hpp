// Applies a function to each element of one or two inputs. The output may be an input.
#pragma once

#include <lambent/detail/algorithms/operands.hpp>
#include <lambent/detail/sequence.hpp>
#include <lambent/parallel_for.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <detail::sequence In, detail::sequence Out, class Function>
event transform(const queue& queue, In&& in, Out&& out, Function&& function,
                std::source_location where = std::source_location::current()) {
  const std::size_t count = detail::length_of(in);
  detail::algorithms::check_one_to_one("transform", in, out, static_cast<std::int64_t>(count), where);
  if constexpr (detail::recordable<Function, Out, In>) {
    return lambent::parallel_for(
        queue, count, [=](std::int64_t i) { std::begin(out)[i] = function(std::begin(in)[i]); }, where);
  } else {
    return lambent::parallel_for(
        queue, count, [&](std::int64_t i) { std::begin(out)[i] = function(std::begin(in)[i]); }, where);
  }
}

// Runs over the shorter input.
template <detail::sequence In1, detail::sequence In2, detail::sequence Out, class Function>
event transform(const queue& queue, In1&& in1, In2&& in2, Out&& out, Function&& function,
                std::source_location where = std::source_location::current()) {
  const std::size_t length1 = detail::length_of(in1), length2 = detail::length_of(in2);
  const std::size_t count = length1 < length2 ? length1 : length2;
  detail::algorithms::check_one_to_one("transform", in1, out, static_cast<std::int64_t>(count), where);
  detail::algorithms::check_one_to_one("transform", in2, out, static_cast<std::int64_t>(count), where);
  if constexpr (detail::recordable<Function, Out, In1, In2>) {
    return lambent::parallel_for(
        queue, count, [=](std::int64_t i) { std::begin(out)[i] = function(std::begin(in1)[i], std::begin(in2)[i]); },
        where);
  } else {
    return lambent::parallel_for(
        queue, count, [&](std::int64_t i) { std::begin(out)[i] = function(std::begin(in1)[i], std::begin(in2)[i]); },
        where);
  }
}

template <detail::sequence In, detail::sequence Out, class Function>
event transform(In&& in, Out&& out, Function&& function, std::source_location where = std::source_location::current()) {
  return lambent::transform(default_queue(where), in, out, function, where);
}

template <detail::sequence In1, detail::sequence In2, detail::sequence Out, class Function>
event transform(In1&& in1, In2&& in2, Out&& out, Function&& function,
                std::source_location where = std::source_location::current()) {
  return lambent::transform(default_queue(where), in1, in2, out, function, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
