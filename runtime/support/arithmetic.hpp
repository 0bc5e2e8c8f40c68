// Rounding for numbers that are not negative.
#pragma once

#include <type_traits>

namespace lambent::detail {

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

template <class T>
constexpr T round_down(T value, std::type_identity_t<T> multiple) {
  return value - value % multiple;
}

}  // namespace lambent::detail
