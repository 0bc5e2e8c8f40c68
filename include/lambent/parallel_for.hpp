// Runs a body once for each index of a range, in any order.
#pragma once

#include <lambent/detail/group_launch.hpp>
#include <lambent/detail/launch.hpp>
#include <lambent/event.hpp>
#include <lambent/nd_range.hpp>
#include <lambent/queue.hpp>
#include <lambent/range.hpp>

#include <cstddef>
#include <source_location>
#include <type_traits>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// The body takes one integer for each dimension; `auto` means std::int64_t. It is never copied.
template <std::size_t N, class Body>
event parallel_for(const queue& queue, const range<N>& items, Body&& body,
                   std::source_location where = std::source_location::current()) {
  return detail::launch_body(queue, detail::range_access::extents(items), body,
                             detail::index_types<std::remove_reference_t<Body>, N>{}, where);
}

template <std::size_t N, class Body>
event parallel_for(const range<N>& items, Body&& body, std::source_location where = std::source_location::current()) {
  return lambent::parallel_for(default_queue(where), items, body, where);
}

// The body takes a lambent::item<N>, which `auto` means too.
template <std::size_t N, class Body>
event parallel_for(const queue& queue, const nd_range<N>& items, Body&& body,
                   std::source_location where = std::source_location::current()) {
  return detail::launch_groups(queue, items, body, where);
}

template <std::size_t N, class Body>
event parallel_for(const nd_range<N>& items, Body&& body,
                   std::source_location where = std::source_location::current()) {
  return lambent::parallel_for(default_queue(where), items, body, where);
}

template <detail::integer Extent, class Body>
event parallel_for(const queue& queue, Extent count, Body&& body,
                   std::source_location where = std::source_location::current()) {
  return lambent::parallel_for(queue, range<1>(count), body, where);
}

template <detail::integer Extent, class Body>
event parallel_for(Extent count, Body&& body, std::source_location where = std::source_location::current()) {
  return lambent::parallel_for(default_queue(where), range<1>(count), body, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
