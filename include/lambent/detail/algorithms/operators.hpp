// What the algorithms know of an operator from its type.
#pragma once

#include <lambent/detail/algorithms/operands.hpp>
#include <lambent/detail/signature.hpp>

#include <type_traits>

namespace lambent::detail::algorithms {

template <class Op, class T>
concept commutes = std::is_arithmetic_v<T> &&
                   (standard<Op, std::plus, T> || standard<Op, std::multiplies, T> || standard<Op, std::bit_and, T> ||
                    standard<Op, std::bit_or, T> || standard<Op, std::bit_xor, T>);

template <class T, commutes<T> Op>
constexpr T identity_of() {
  if constexpr (standard<Op, std::multiplies, T>) return T(1);
  if constexpr (standard<Op, std::bit_and, T>) return T(-1);
  return T(-T(0));  // 0.0 would turn a sum of -0.0 into 0.0
}

// op(a, b), and the compiler may regroup a loop of these in order to vectorise it.
template <class T, class Op>
T combine_freely(const Op& op, const T& a, const T& b) {
#ifdef __clang__
#pragma clang fp reassociate(on)
#endif
  if constexpr (std::is_floating_point_v<T> && standard<Op, std::plus, T>) {
    return a + b;
  } else if constexpr (std::is_floating_point_v<T> && standard<Op, std::multiplies, T>) {
    return a * b;
  } else {
    return static_cast<T>(op(a, b));
  }
}

template <class T, class Parameter>
constexpr bool is_cut_down() {
  if constexpr (std::is_arithmetic_v<T> && std::is_arithmetic_v<Parameter>) {
    return std::is_floating_point_v<T> == std::is_floating_point_v<Parameter> ? sizeof(Parameter) < sizeof(T)
                                                                              : std::is_floating_point_v<T>;
  }
  return false;
}

// `[](long sum, int x)` serves a serial loop, but would silently truncate a partial result.
template <class T, class Op>
constexpr void check_operator() {
  if constexpr (requires { parameters_of_call<Op>(); }) {
    []<class... Parameter>(type_list<Parameter...>) {
      static_assert(!(is_cut_down<T, std::remove_cvref_t<Parameter>>() || ...),
                    "lambent: the operator also combines partial results, so both of its parameters must be able to "
                    "hold the accumulator's type");
    }(decltype(parameters_of_call<Op>()){});
  }
}

}  // namespace lambent::detail::algorithms
