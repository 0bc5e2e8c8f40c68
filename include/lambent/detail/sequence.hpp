// What the algorithms ask of their inputs and outputs.
#pragma once

#include <lambent/buffer.hpp>
#include <lambent/detail/linkage.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <span>  // the lightest header that declares std::begin and std::size
#include <type_traits>

namespace lambent::detail {

// A buffer, a container, a span, a C array or a random-access view.
template <class T>
concept sequence = requires(T& items, std::int64_t index) {
  std::size(items);
  std::begin(items)[index];
};

template <sequence T>
std::size_t length_of(T& items) {
  return static_cast<std::size_t>(std::size(items));
}

// A buffer, or a view that computes its elements. A kernel that holds only these, by value, can be recorded.
template <class T>
concept device_sequence = is_buffer<std::remove_cvref_t<T>> ||
                          (std::is_trivially_copyable_v<std::remove_cvref_t<T>> &&
                           sequence<const std::remove_cvref_t<T>> && !requires(T& items) { std::data(items); });

template <class Function, class... In>
concept copyable_function_of = std::is_class_v<std::remove_cvref_t<Function>> &&
                               (std::is_nothrow_copy_constructible_v<std::remove_cvref_t<Function>>) &&
                               requires(const std::remove_cvref_t<Function>& function,
                                        const std::remove_cvref_t<In>&... in) { function(std::begin(in)[0]...); };

template <class Function, class Out, class... In>
concept recordable =
    is_buffer<std::remove_cvref_t<Out>> && (device_sequence<In> && ...) && copyable_function_of<Function, In...>;

LAMBENT_API void check_output_length(const char* algorithm, std::size_t length, std::size_t needed,
                                     std::source_location where);

}  // namespace lambent::detail
