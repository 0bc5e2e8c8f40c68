// Lets kernels use a container that keeps its elements behind raw pointers.
#pragma once

#include <lambent/detail/descriptor.hpp>

#include <span>
#include <tuple>

namespace lambent {

// A specialisation has `static auto elements(const Container&)`, which returns a std::span of the elements, or a
// std::tuple with a span for each array. If a pointer in the container may point past its array's start, it also has
// `static constexpr bool points_inside = true`.
template <class Container>
struct array_traits;

namespace detail {

template <class T, std::size_t N>
std::tuple<std::span<const T>> as_spans(std::span<T, N> elements) {
  return {elements};
}

template <class... T, std::size_t... N>
std::tuple<std::span<const T>...> as_spans(const std::tuple<std::span<T, N>...>& arrays) {
  return arrays;
}

// The plugin instantiates this for each container that a kernel may reach, and reads its members by name.
template <class Container>
struct listed_arrays {
  using traits = array_traits<Container>;
  static_assert(
      requires(const Container& container) { detail::as_spans(traits::elements(container)); },
      "lambent::array_traits needs `static auto elements(const Container&)`, which returns a std::span or a std::tuple "
      "of them");
  using spans = decltype(detail::as_spans(traits::elements(std::declval<const Container&>())));
  static constexpr bool says_points_inside = requires { requires traits::points_inside; };
  enum : bool { points_inside = says_points_inside };

  [[gnu::used]] static std::uint64_t list(const void* container, listed_array* arrays, std::uint64_t capacity) {
    std::uint64_t count = 0;
    const auto add = [&](auto array) {
      if (count < capacity) arrays[count] = {array.data(), array.size_bytes()};
      ++count;
    };
    std::apply([&](auto... array) { (add(array), ...); },
               detail::as_spans(traits::elements(*static_cast<const Container*>(container))));
    return count;
  }
};

}  // namespace detail
}  // namespace lambent
