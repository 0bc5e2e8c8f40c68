// Finds the index of the first smallest or largest element, or 0 in an empty sequence.
#pragma once

#include <lambent/detail/algorithms/extremes.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <detail::sequence In, class Less = std::less<>>
std::size_t min_element(const queue& queue, In&& in, const Less& less = {},
                        std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  return find_extreme<extreme::smallest>(queue, elements_of(in), count_of(in), hold_order<In>(less), where);
}

template <detail::sequence In, class Less = std::less<>>
std::size_t min_element(In&& in, const Less& less = {}, std::source_location where = std::source_location::current()) {
  return lambent::min_element(default_queue(where), in, less, where);
}

template <detail::sequence In, class Less = std::less<>>
std::size_t max_element(const queue& queue, In&& in, const Less& less = {},
                        std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  return find_extreme<extreme::largest>(queue, elements_of(in), count_of(in), hold_order<In>(less), where);
}

template <detail::sequence In, class Less = std::less<>>
std::size_t max_element(In&& in, const Less& less = {}, std::source_location where = std::source_location::current()) {
  return lambent::max_element(default_queue(where), in, less, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
