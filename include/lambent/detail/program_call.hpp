// Turns the signature and the arguments of a hand-written kernel into what the runtime takes.
#pragma once

#include <lambent/buffer.hpp>
#include <lambent/local_array.hpp>
#include <lambent/nd_range.hpp>
#include <lambent/range.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace lambent::detail {

enum class parameter_kind { value, read_array, written_array, local_array };

// `other` is a struct, a vector or raw bytes, of which nothing is known but the size.
enum class number_kind { other, integer, floating };

struct parameter_type {
  parameter_kind kind;
  number_kind number;  // this and the rest describe the value, or an element of the array
  std::size_t size;
  std::size_t alignment;
};

template <class T>
constexpr parameter_type describe_parameter(parameter_kind kind) {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T> && !std::is_reference_v<T>,
                "lambent::program: a parameter must be a pointer, a lambent::local_array, or a value that can be "
                "copied as bytes");
  const bool is_byte = sizeof(T) == 1 && kind != parameter_kind::value;
  const bool is_integer = (std::is_integral_v<T> || std::is_enum_v<T>) && !is_byte;
  const number_kind number = std::is_floating_point_v<T> ? number_kind::floating
                             : is_integer                ? number_kind::integer
                                                         : number_kind::other;
  return {kind, number, sizeof(T), alignof(T)};
}

struct erased_argument {
  const buffer_handle* buffer = nullptr;  // if there is one, the next two are unused
  const void* data = nullptr;
  std::size_t bytes = 0;
  bool is_mutable = true;
};

template <class T>
class array_argument {
 public:
  template <std::size_t N>
  array_argument(const buffer<std::remove_const_t<T>, N>& elements) : erased{&buffer_access::handle(elements)} {}

  template <class Range>
    requires(host_range_of<std::remove_cvref_t<Range>, std::remove_const_t<T>> &&
             std::is_convertible_v<decltype(std::data(std::declval<Range&>())), T*>)
  array_argument(Range&& elements)
      : erased{nullptr, std::data(elements), std::size(elements) * sizeof(T),
               !std::is_const_v<std::remove_pointer_t<decltype(std::data(elements))>>} {}

  erased_argument erased;
};

// For each kind of parameter: its type, what a call takes for it, and how that reaches the runtime.
template <class T>
struct parameter_traits {
  static constexpr parameter_type type = describe_parameter<T>(parameter_kind::value);
  using argument = T;
  static erased_argument erase(const T& value) { return {nullptr, std::addressof(value), sizeof(T)}; }
};

template <class T>
struct parameter_traits<T*> {
  static constexpr parameter_type type =
      describe_parameter<T>(std::is_const_v<T> ? parameter_kind::read_array : parameter_kind::written_array);
  using argument = array_argument<T>;
  static erased_argument erase(const argument& array) { return array.erased; }
};

template <class T>
struct parameter_traits<local_array<T>> {
  static constexpr parameter_type type = describe_parameter<T>(parameter_kind::local_array);
  using argument = local_array<T>;
  static erased_argument erase(const argument& array) { return {.bytes = array.size() * sizeof(T)}; }
};

// An extent, a range or an nd_range.
struct launch_shape {
  template <integer Extent>
  launch_shape(Extent count) : launch_shape(range<1>(count)) {}

  template <std::size_t N>
  launch_shape(const range<N>& items) : dimensions(N) {
    for (std::size_t dimension = 0; dimension < N; ++dimension)
      global[dimension] = range_access::extents(items)[dimension];
  }

  template <std::size_t N>
  launch_shape(const nd_range<N>& items) : launch_shape(items.global()) {
    has_groups = true;
    for (std::size_t dimension = 0; dimension < N; ++dimension) {
      group[dimension] = range_access::extents(items.group())[dimension];
    }
  }

  std::size_t dimensions;
  extent global[3] = {};
  extent group[3] = {};
  bool has_groups = false;
};

}  // namespace lambent::detail
