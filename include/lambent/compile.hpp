// Builds a kernel for a device without running it.
#pragma once

#include <lambent/detail/group_launch.hpp>
#include <lambent/detail/launch.hpp>
#include <lambent/device.hpp>

#include <chrono>
#include <cstddef>
#include <source_location>
#include <string>
#include <type_traits>

namespace lambent {

class kernel_info {
 public:
  // PTX or OpenCL C. On `cpu` and `host`, a line that says what runs.
  const std::string& source() const { return source_; }
  int max_group_size() const { return max_group_size_; }
  int preferred_group_multiple() const { return preferred_group_multiple_; }
  // The number of items that the body's item type fixes, or 0 if any will do.
  int required_group_size() const { return required_group_size_; }
  // Of a group, without its local arrays.
  std::size_t local_bytes() const { return local_bytes_; }
  // Of an item, outside its registers.
  std::size_t private_bytes() const { return private_bytes_; }
  // What the driver took, whenever it first built the kernel.
  std::chrono::duration<double> compile_time() const { return compile_time_; }

 private:
  friend detail::access;

  std::string source_;
  int max_group_size_ = 0;
  int preferred_group_multiple_ = 1;
  int required_group_size_ = 0;
  std::size_t local_bytes_ = 0;
  std::size_t private_bytes_ = 0;
  std::chrono::duration<double> compile_time_{};
};

namespace detail {

// `required` is null, or extents that end with a 0.
LAMBENT_API kernel_info compile_kernel(const device& device, const kernel_descriptor* descriptor, const int* required,
                                       std::source_location where);

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Names the same kernel as a launch of the body does.
template <class Body, class... Parameter>
kernel_info compile_body(const device& device, type_list<Parameter...>, std::source_location where) {
  if constexpr (sizeof...(Parameter) == 1 && ((item_traits<std::remove_cvref_t<Parameter>>::dimensions != 0) && ...)) {
    using Item = item_type<Body, 1>;
    using Called = std::conditional_t<callable_with<const Body, Item&>, const Body, Body>;
    return compile_kernel(device, descriptor_for_groups<Called, Item>(), item_traits<Item>::required, where);
  } else if constexpr (sizeof...(Parameter) >= 1 && sizeof...(Parameter) <= 3 &&
                       (integer<std::remove_cvref_t<Parameter>> && ...)) {
    using Called = std::conditional_t<callable_with<const Body, std::remove_cvref_t<Parameter>...>, const Body, Body>;
    return compile_kernel(device, descriptor_for_range<Called, std::remove_cvref_t<Parameter>...>(), nullptr, where);
  } else {
    static_assert(sizeof(Body) == 0, "lambent::compile: the body must take one to three integers, or a lambent::item");
    return {};
  }
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace detail

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Later launches of the body on that device use what this builds.
template <class Body>
kernel_info compile(const device& device, Body&&, std::source_location where = std::source_location::current()) {
  using Plain = std::remove_cvref_t<Body>;
  if constexpr (requires { detail::parameters_of_call<Plain>(); }) {
    return detail::compile_body<Plain>(device, decltype(detail::parameters_of_call<Plain>()){}, where);
  } else {
    static_assert(sizeof(Plain*) == 0,
                  "lambent::compile: the body must be a lambda or a function object with one call operator, whose "
                  "parameters have explicit types and not auto");
    return {};
  }
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
