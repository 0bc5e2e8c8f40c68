// The types in which reductions and scans work.
#pragma once

#include <lambent/detail/algorithms/operators.hpp>
#include <lambent/half.hpp>

namespace lambent::detail::algorithms {

template <class T>
using widened = std::conditional_t<half_or_bfloat16<T>, float, T>;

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

template <class First, class... Rest>
std::type_identity<std::remove_cvref_t<First>> first_parameter(type_list<First, Rest...>);

template <class Op>
concept has_fixed_parameters = requires { first_parameter(parameters_of_call<Op>()); };

// An operator that names its parameters' type has the last word.
template <class Start, class Other, class Op>
constexpr auto find_result_type() {
  if constexpr (has_fixed_parameters<Op>) {
    using Parameter = typename decltype(first_parameter(parameters_of_call<Op>()))::type;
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

// The public functions name these, since the plugin cannot find the user's call of one that returns `auto`.
template <class Start, class Sequence, class Op>
using reduced = result_of<Start, value_of<Sequence>, Op>;
template <class Start, class Op, class Function, class... Sequence>
using reduced_through = result_of<Start, mapped_type<Function, Sequence...>, Op>;

// Like `hold`. A sum of halves is not rounded to a half at each step.
template <class Sum, class Op>
auto hold_operator(const Op& op) {
  constexpr bool combines_two = requires(const Sum& some) { static_cast<Sum>(op(some, some)); };
  static_assert(
      combines_two,
      "lambent: the operator of a reduction or a scan takes two partial results and returns their combination, "
      "as [](T a, T b) { return a + b; } does; to change each element first, use lambent::transform_reduce");
  check_operator<Sum, Op>();
  if constexpr (!combines_two) {
    return [](const Sum& first, const Sum&) { return first; };  // so that no further errors follow
  } else if constexpr (std::is_same_v<Op, std::plus<half>> || std::is_same_v<Op, std::plus<bfloat16>>) {
    return std::plus<>{};
  } else {
    return hold(op);
  }
}

}  // namespace lambent::detail::algorithms
