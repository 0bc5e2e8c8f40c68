// What matmul knows of its three functions, or buffers.
#pragma once

#include <lambent/buffer.hpp>
#include <lambent/detail/algorithms/operands.hpp>
#include <lambent/detail/matrix_elements.hpp>
#include <lambent/detail/signature.hpp>

namespace lambent::detail::matrices {

template <class>
inline constexpr bool is_matrix = false;
template <class T>
inline constexpr bool is_matrix<buffer<T, 2>> = true;

template <class Operand>
using element_of = std::remove_cvref_t<std::invoke_result_t<const Operand&, std::int64_t, std::int64_t>>;

template <class A, class B, class Finish>
constexpr bool can_multiply() {
  constexpr bool takes_indices = requires {
    typename element_of<A>;
    typename element_of<B>;
  };
  static_assert(takes_indices,
                "lambent: each factor of matmul takes a row and a column and returns that element, or is a buffer of "
                "two dimensions");
  if constexpr (takes_indices) {
    using Sum = sum_for<element_of<A>>;
    constexpr bool is_pair = !std::is_void_v<Sum> && std::is_same_v<Sum, sum_for<element_of<B>>>;
    static_assert(is_pair,
                  "lambent: matmul multiplies any two of half, bfloat16 and float, or two doubles, or two std::int8_t; "
                  "convert the elements in the factors' lambdas");
    if constexpr (is_pair) {
      constexpr bool takes_sum =
          is_matrix<Finish> || std::is_invocable_v<const Finish&, std::int64_t, std::int64_t, Sum>;
      static_assert(
          takes_sum,
          "lambent: the last step of matmul takes a row, a column and the sum, or is a buffer of two dimensions");
      return takes_sum;
    }
  }
  return false;
}

template <int Place, class Row, class Column, class... Rest>
std::remove_cvref_t<std::conditional_t<Place == 0, Row, Column>> parameter_at(type_list<Row, Column, Rest...>);

template <class Function, int Place>
constexpr auto find_index() {
  if constexpr (requires {
                  requires std::is_integral_v<decltype(parameter_at<Place>(parameters_of_call<Function>()))>;
                }) {
    return decltype(parameter_at<Place>(parameters_of_call<Function>())){};
  } else {
    return std::int64_t{};
  }
}

// The type in which it takes its row, at place 0, or its column.
template <class Function, int Place>
using index_of = decltype(find_index<Function, Place>());

template <class Some, class Other>
using narrowest =
    std::conditional_t<(std::numeric_limits<Other>::digits < std::numeric_limits<Some>::digits), Other, Some>;

template <class Operand>
auto hold_operand(const Operand& operand) {
  if constexpr (is_matrix<Operand>) {
    return operand;
  } else {
    return algorithms::hold(operand);
  }
}

template <class Finish>
auto hold_finish(const Finish& finish) {
  if constexpr (is_matrix<Finish>) {
    return [finish](auto y, auto x, auto sum) { finish(y, x) = static_cast<typename Finish::value_type>(sum); };
  } else {
    return algorithms::hold(finish);
  }
}

// A sum, written so that the plugin can find its parts and give them to tensor cores.
template <class Term>
auto add_terms(const auto& a, const auto& b, Term terms) {
  using Element = std::conditional_t<std::is_same_v<decltype(a(terms)), decltype(b(terms))>, decltype(a(terms)), float>;
  using Sum = sum_for<Element>;
  wrapping<Sum> sum = 0;
  for (Term i = 0; i < terms; ++i) {
    Element left{}, right{};
    if (lambent_starts_factor(0, i) != 0) lambent_ends_factor(format_of<Element>, bits_of(left = a(i)), terms);
    if (lambent_starts_factor(1, i) != 0) lambent_ends_factor(format_of<Element>, bits_of(right = b(i)), terms);
    sum += static_cast<Sum>(left) * static_cast<Sum>(right);
  }
  return __builtin_bit_cast(Sum, static_cast<bits_for<Sum>>(lambent_ends_sum(bits_of(sum))));
}

// A function has no limits.
struct sides {
  std::uint64_t rows = UINT64_MAX, columns = UINT64_MAX;
};

template <class Operand>
sides sides_of(const Operand& operand) {
  if constexpr (is_matrix<Operand>) return {operand.extent(0), operand.extent(1)};
  return {};
}

struct product_sides {
  sides a, b, finish;
};

// `extents` are m, n and k.
LAMBENT_API void check_product(const extent* extents, std::uint64_t most_terms, const product_sides& given,
                               std::source_location where);

}  // namespace lambent::detail::matrices
