// Sources whose elements a function makes from two sequences, or from the indices of a range.
#pragma once

#include <lambent/detail/algorithms/launch.hpp>
#include <lambent/detail/algorithms/sum_types.hpp>
#include <lambent/range.hpp>

#include <utility>

namespace lambent::detail::algorithms {

template <class T, class First, class Second, class Function>
struct zipped {
  using value_type = T;
  static constexpr std::size_t bytes_in_memory = larger(First::bytes_in_memory, Second::bytes_in_memory);
  static constexpr bool may_be_on_host = First::may_be_on_host || Second::may_be_on_host;

  T operator[](std::int64_t i) const { return static_cast<T>(function(in1[i], in2[i])); }

  First in1;
  Second in2;
  Function function;
};

template <class T, class In1, class In2, class Function>
auto zip_to(In1& in1, In2& in2, const Function& function) {
  return zipped<T, decltype(elements_of(in1)), decltype(elements_of(in2)), decltype(hold(function))>{
      elements_of(in1), elements_of(in2), hold(function)};
}

template <class Function, std::size_t... Dimension>
auto call_with_indices(const Function& function, std::index_sequence<Dimension...>)
    -> decltype(function((void(Dimension), std::int64_t{})...));

template <class Function, std::size_t N>
using term_at_indices =
    std::remove_cvref_t<decltype(call_with_indices(std::declval<const Function&>(), std::make_index_sequence<N>()))>;

template <class Start, class Op, class Function, std::size_t N>
using reduced_over = result_of<Start, term_at_indices<Function, N>, Op>;

// In row-major order.
template <class T, std::size_t N, class Function>
struct over_indices {
  using value_type = T;
  static constexpr std::size_t bytes_in_memory = 4;
  static constexpr bool may_be_on_host = true;

  T operator[](std::int64_t i) const {
    if constexpr (N == 1) {
      return static_cast<T>(function(i));
    } else if constexpr (N == 2) {
      return static_cast<T>(function(i / shape[1], i % shape[1]));
    } else {
      return static_cast<T>(function(i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]));
    }
  }

  // The element at `first + distance`, where that is less than `most`. Neighbours share the divisions of `first`.
  T after(std::int64_t first, int distance, int most) const
    requires(N > 1)
  {
    const std::int64_t width = shape[N - 1], ahead = first % width + distance;
    const std::int64_t rows_on = width >= most ? ahead >= width : ahead / width;
    const std::int64_t column = width >= most ? (ahead >= width ? ahead - width : ahead) : ahead % width;
    if constexpr (N == 2) {
      return static_cast<T>(function(first / width + rows_on, column));
    } else {
      const std::int64_t height = shape[1], row = first / width % height + rows_on;
      const std::int64_t planes_on = width >= most ? row >= height : row / height;
      const std::int64_t own_row = width >= most ? (row >= height ? row - height : row) : row % height;
      return static_cast<T>(function(first / width / height + planes_on, own_row, column));
    }
  }

  range<N> shape;
  Function function;
};

template <class T, std::size_t N, class Function>
auto map_indices_to(const range<N>& shape, const Function& function) {
  return over_indices<T, N, decltype(hold(function))>{shape, hold(function)};
}

template <std::size_t N>
std::int64_t count_items(const range<N>& shape, std::source_location where) {
  return check_shape(range_access::extents(shape), N, where);
}

}  // namespace lambent::detail::algorithms
