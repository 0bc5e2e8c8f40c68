// The types that matmul and tiles multiply.
#pragma once

#include <lambent/detail/tensor_product.hpp>
#include <lambent/half.hpp>

namespace lambent::detail::matrices {

// void if there is none.
template <class T>
using sum_for = std::conditional_t<half_or_bfloat16<T> || std::is_same_v<T, float>, float,
                                   std::conditional_t<std::is_same_v<T, double>, double,
                                                      std::conditional_t<std::is_same_v<T, std::int8_t>, int, void>>>;

template <class Sum>
using wrapping = std::conditional_t<std::is_same_v<Sum, int>, unsigned, Sum>;

template <class T>
inline constexpr tensor::format format_of = std::is_same_v<T, half>       ? tensor::halves
                                            : std::is_same_v<T, bfloat16> ? tensor::bfloat16s
                                            : std::is_same_v<T, float>    ? tensor::floats
                                            : std::is_same_v<T, double>   ? tensor::doubles
                                                                          : tensor::bytes;

template <class T>
using bits_for = std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                                    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <class T>
bits_for<T> bits_of(const T& value) {
  return __builtin_bit_cast(bits_for<T>, value);
}

}  // namespace lambent::detail::matrices
