// The types in which reductions and scans work.
#pragma once

#include <lambent/detail/algorithms/operators.hpp>

namespace lambent {
class half;
}

namespace lambent::detail::algorithms {

template <class T>
using widened = std::conditional_t<std::is_same_v<T, half>, float, T>;

template <class First, class Other>
constexpr auto find_common_type() {
  if constexpr (!std::is_same_v<First, Other> &&
                requires { typename std::common_type_t<widened<First>, widened<Other>>; }) {
    return std::common_type<widened<First>, widened<Other>>{};
  } else {
    return std::type_identity<First>{};
  }
}

// The first, if they have none in common.
template <class First, class Other>
using common_or_first = typename decltype(find_common_type<First, Other>())::type;

template <class Op>
concept has_fixed_parameters = requires { parameters_of(&Op::operator()); };

template <class First, class... Rest>
std::type_identity<std::remove_cvref_t<First>> first_parameter(type_list<First, Rest...>);

// An operator that names its parameters' type has the last word.
template <class Start, class Other, class Op>
constexpr auto find_result_type() {
  if constexpr (has_fixed_parameters<Op>) {
    using Parameter = typename decltype(first_parameter(parameters_of(&Op::operator())))::type;
    return std::type_identity<
        common_or_first<Start, std::conditional_t<std::is_class_v<widened<Parameter>>, Start, Parameter>>>{};
  } else {
    return std::type_identity<common_or_first<Start, Other>>{};
  }
}

template <class Start, class Other, class Op>
using result_of = typename decltype(find_result_type<Start, Other, Op>())::type;

template <class Function, class... Sequence>
using mapped_type =
    std::remove_cvref_t<std::invoke_result_t<const Function&, decltype(std::begin(std::declval<Sequence&>())[0])...>>;

// Like `hold`. A sum of halves is not rounded to a half at each step.
template <class Op>
auto hold_operator(const Op& op) {
  if constexpr (std::is_same_v<Op, std::plus<half>>) {
    return std::plus<>{};
  } else {
    return hold(op);
  }
}

}  // namespace lambent::detail::algorithms
