// Turns a typed body into the request that the runtime takes.
#pragma once

#include <lambent/detail/body_copier.hpp>
#include <lambent/detail/entry.hpp>
#include <lambent/detail/linkage.hpp>
#include <lambent/detail/signature.hpp>
#include <lambent/event.hpp>
#include <lambent/queue.hpp>
#include <lambent/range.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <source_location>
#include <type_traits>
#include <utility>

namespace lambent::detail {

// Runs the body as the host compiler built it, advancing the last of `index` up to `end`. After an exception, `index`
// is the item that threw.
using host_row_function = void (*)(const void* body, std::int64_t* index, std::int64_t end);

struct item_place;
using host_item_function = void (*)(const void* body, const item_place& place);

// What a launch over an nd_range adds.
struct group_request {
  const extent* extents;
  const int* required;  // by the body's item type, or null
  host_item_function run_item;
};

class LoadedKernel;

struct launch_request {
  const kernel_descriptor* descriptor;  // null without the plugin
  const void* body;
  host_row_function run_row;
  const extent* extents;
  const std::uint64_t* index_limits;  // the largest value of each index type
  std::size_t dimensions;
  std::source_location where;
  const group_request* groups = nullptr;  // with these, `run_row` and `index_limits` are null
  const body_copier* copier = nullptr;
  const std::shared_ptr<LoadedKernel>* hand_written = nullptr;  // with this too
  bool needs_proof = false;  // that the items are independent, or else it is a usage_error
};

LAMBENT_API event launch(const queue& queue, const launch_request& request);

template <class Body, class... Index>
void run_host_row(const void* erased_body, std::int64_t* index, std::int64_t end) {
  Body& body = *static_cast<Body*>(const_cast<void*>(erased_body));
  [&]<std::size_t... dimension>(std::index_sequence<dimension...>) {
    for (std::int64_t& last = index[sizeof...(Index) - 1]; last < end; ++last) {
      static_cast<void>(body(static_cast<Index>(index[dimension])...));
    }
  }(std::index_sequence_for<Index...>{});
}

template <class Body, class... Index>
concept callable_with = requires(Body& body) { body(std::declval<Index>()...); };

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Null without the plugin.
template <class Body, class... Index>
const kernel_descriptor* descriptor_for_range() {
#ifdef __LAMBENT__
  return descriptor_of<Body, Index...>();
#else
  return nullptr;
#endif
}

// The target is a queue, or whatever else `launch` takes.
template <class Target, class Body, class... Index>
event launch_body(Target& target, const extent* extents, Body& body, type_list<Index...>, std::source_location where) {
  if constexpr (!(integer<Index> && ...)) {
    static_assert(sizeof(Body) == 0, "lambent::parallel_for: each parameter of the body must be an integer or auto");
    return {};
  } else if constexpr (!callable_with<const Body, Index...> && !callable_with<Body, Index...>) {
    static_assert(sizeof(Body) == 0,
                  "lambent::parallel_for: the body must take one index for each dimension of the range, by value or by "
                  "const reference, and a mutable body must not be const");
    return {};
  } else {
    using Called = std::conditional_t<callable_with<const Body, Index...>, const Body, Body>;
    const kernel_descriptor* descriptor = descriptor_for_range<Called, Index...>();
    const std::uint64_t index_limits[] = {static_cast<std::uint64_t>(std::numeric_limits<Index>::max())...};
    return launch(
        target, launch_request{descriptor, std::addressof(body), &run_host_row<Called, Index...>, extents, index_limits,
                               sizeof...(Index), where, nullptr, &copier_of<std::remove_cv_t<Body>>});
  }
}

template <class Target, class Body>
event launch_body(Target&, const extent*, Body&, unknown_parameters, std::source_location) {
  static_assert(std::is_class_v<Body>,
                "lambent::parallel_for: the body must be a lambda or a function object; call a function from a lambda");
  static_assert(!std::is_class_v<Body>,
                "lambent::parallel_for: the body must have one call operator that takes one index for each dimension "
                "of the range");
  return {};
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail
