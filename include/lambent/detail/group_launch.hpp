// Turns a body that takes a lambent::item into the request that the runtime takes.
#pragma once

#include <lambent/detail/launch.hpp>
#include <lambent/item.hpp>
#include <lambent/nd_range.hpp>

namespace lambent::detail {

template <class T>
struct item_traits {
  static constexpr std::size_t dimensions = 0;
};

template <std::size_t N, int... Fixed>
struct item_traits<item<N, Fixed...>> {
  static constexpr std::size_t dimensions = N;
  static constexpr int extents[] = {Fixed..., 0};
  static constexpr const int* required = sizeof...(Fixed) != 0 ? extents : nullptr;
};

template <class First, class... Rest>
std::remove_cvref_t<First> first_of(type_list<First, Rest...>);

// The type of the body's parameter, or item<N> where that is generic.
template <class Body, std::size_t N>
auto find_item() {
  if constexpr (requires { first_of(parameters_of_call<Body>()); })
    return std::type_identity<decltype(first_of(parameters_of_call<Body>()))>{};
  else
    return std::type_identity<item<N>>{};
}

template <class Body, std::size_t N>
using item_type = typename decltype(find_item<std::remove_cv_t<Body>, N>())::type;

template <class Body, class Item>
void run_host_item(const void* erased_body, const item_place& place) {
  Item item = item_access::on_host<Item>(place);
  static_cast<void>((*static_cast<Body*>(const_cast<void*>(erased_body)))(item));
}

// An algorithm's GPU kernels are long, and the host compiler is spared them.
template <class Body, class Item>
host_item_function host_item_of() {
  if constexpr (requires { requires Body::lambent_never_on_host; }) {
    return nullptr;
  } else {
    return &run_host_item<Body, Item>;
  }
}

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Null without the plugin.
template <class Body, class Item>
const kernel_descriptor* descriptor_for_groups() {
#ifdef __LAMBENT__
  return []<std::size_t... d>(std::index_sequence<d...>) {
    return group_descriptor_of<Body, Item, std::conditional_t<(d < sizeof...(d) / 2), std::int64_t, int>...>();
  }(std::make_index_sequence<2 * item_traits<Item>::dimensions>{});
#else
  return nullptr;
#endif
}

template <std::size_t N, class Body>
event launch_groups(const queue& queue, const nd_range<N>& items, Body& body, std::source_location where) {
  using Item = item_type<Body, N>;
  if constexpr (item_traits<Item>::dimensions != N || !std::is_class_v<Body>) {
    static_assert(
        sizeof(Item) == 0,
        "lambent::parallel_for: over an nd_range, the body must be a lambda or a function object that takes a "
        "lambent::item with as many dimensions as the range");
    return {};
  } else {
    using Called = std::conditional_t<callable_with<const Body, Item&>, const Body, Body>;
    const group_request groups{range_access::extents(items.group()), item_traits<Item>::required,
                               host_item_of<Called, Item>()};
    return launch(
        queue, {descriptor_for_groups<Called, Item>(), std::addressof(body), nullptr,
                range_access::extents(items.global()), nullptr, N, where, &groups, &copier_of<std::remove_cv_t<Body>>});
  }
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail
