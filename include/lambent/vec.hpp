// Short vectors with element-wise arithmetic, for host and device.
#pragma once

#include <lambent/half.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lambent {
namespace detail {

template <class T>
concept vec_scalar = std::is_arithmetic_v<T> || half_or_bfloat16<T>;

// Up to four elements have names.
template <class T, std::size_t N>
struct vec_elements {
  T elements[N];
};
template <class T>
struct vec_elements<T, 1> {
  T x;
};
template <class T>
struct vec_elements<T, 2> {
  T x, y;
};
template <class T>
struct vec_elements<T, 4> {
  T x, y, z, w;
};

}  // namespace detail

// Aligned to its size, so that a device moves it in one access. As with float, `float4 v;` is uninitialised.
template <class T, std::size_t N>
class alignas(sizeof(T) * N) vec : public detail::vec_elements<T, N> {
  static_assert(detail::vec_scalar<T>, "a lambent::vec holds an arithmetic type, lambent::half or lambent::bfloat16");
  static_assert(N > 0 && (N & (N - 1)) == 0, "a lambent::vec's size is a power of two");

  using storage = detail::vec_elements<T, N>;

 public:
  using value_type = T;

  vec() = default;

  template <detail::vec_scalar First, detail::vec_scalar... Rest>
    requires(N > 1 && 1 + sizeof...(Rest) == N)
  constexpr vec(First first, Rest... rest) : storage{static_cast<T>(first), static_cast<T>(rest)...} {}

  // The same value in every element.
  template <detail::vec_scalar Scalar>
  constexpr explicit vec(Scalar all) : vec(generate([&](std::size_t) { return all; })) {}

  // Converts each element as static_cast does.
  template <class Other>
  constexpr explicit vec(const vec<Other, N>& other) : vec(generate([&](std::size_t i) { return other[i]; })) {}

  static constexpr std::size_t size() { return N; }
  constexpr T& operator[](std::size_t index) { return const_cast<T&>(element(*this, index)); }
  constexpr const T& operator[](std::size_t index) const { return element(*this, index); }

  friend constexpr bool operator==(const vec& left, const vec& right) {
    bool equal = true;
    for (std::size_t i = 0; i < N; ++i) equal &= left[i] == right[i];
    return equal;
  }

  constexpr vec operator+() const { return *this; }
  constexpr vec operator-() const {
    return generate([&](std::size_t i) { return -(*this)[i]; });
  }
  constexpr vec operator~() const
    requires std::is_integral_v<T>
  {
    return generate([&](std::size_t i) { return ~(*this)[i]; });
  }

  // Each element is computed as C++ would for scalars, and then converted to T: int4(6) * 0.5 is int4(3).
#define LAMBENT_VEC_OPERATOR(op)                                                  \
  template <class Right>                                                          \
    requires(std::is_same_v<Right, vec> || detail::vec_scalar<Right>)             \
  friend constexpr vec operator op(const vec& left, const Right& right) {         \
    return generate([&](std::size_t i) { return left[i] op operand(right, i); }); \
  }                                                                               \
  template <detail::vec_scalar Left>                                              \
  friend constexpr vec operator op(const Left& left, const vec& right) {          \
    return generate([&](std::size_t i) { return left op right[i]; });             \
  }                                                                               \
  constexpr vec& operator op##=(const auto& right) { return *this = *this op right; }

  LAMBENT_VEC_OPERATOR(+)
  LAMBENT_VEC_OPERATOR(-)
  LAMBENT_VEC_OPERATOR(*)
  LAMBENT_VEC_OPERATOR(/)
  LAMBENT_VEC_OPERATOR(%)
  LAMBENT_VEC_OPERATOR(&)
  LAMBENT_VEC_OPERATOR(|)
  LAMBENT_VEC_OPERATOR(^)
  LAMBENT_VEC_OPERATOR(<<)
  LAMBENT_VEC_OPERATOR(>>)
#undef LAMBENT_VEC_OPERATOR

 private:
  template <std::size_t... i>
  constexpr vec(const auto& element_at, std::index_sequence<i...>) : storage{static_cast<T>(element_at(i))...} {}
  static constexpr vec generate(const auto& element_at) { return vec(element_at, std::make_index_sequence<N>{}); }

  static constexpr T operand(const vec& vector, std::size_t index) { return vector[index]; }
  static constexpr auto operand(detail::vec_scalar auto scalar, std::size_t) { return scalar; }

  static constexpr const T& element(const storage& self, std::size_t index) {
    if constexpr (N > 4) {
      return self.elements[index];
    } else {
      // Choosing by name is the only way in a constant expression, but would make a kernel branch.
      if (!std::is_constant_evaluated()) {
        return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&self) + index * sizeof(T));
      }
      if constexpr (N == 1) return self.x;
      if constexpr (N == 2) return index == 0 ? self.x : self.y;
      if constexpr (N == 4) return index == 0 ? self.x : index == 1 ? self.y : index == 2 ? self.z : self.w;
    }
  }
};

// OpenCL's names and widths.
#define LAMBENT_VEC_ALIASES(name, type) \
  using name##2 = vec<type, 2>;         \
  using name##4 = vec<type, 4>;         \
  using name##8 = vec<type, 8>;         \
  using name##16 = vec<type, 16>;

LAMBENT_VEC_ALIASES(char, std::int8_t)
LAMBENT_VEC_ALIASES(uchar, std::uint8_t)
LAMBENT_VEC_ALIASES(short, std::int16_t)
LAMBENT_VEC_ALIASES(ushort, std::uint16_t)
LAMBENT_VEC_ALIASES(int, std::int32_t)
LAMBENT_VEC_ALIASES(uint, std::uint32_t)
LAMBENT_VEC_ALIASES(long, std::int64_t)
LAMBENT_VEC_ALIASES(ulong, std::uint64_t)
LAMBENT_VEC_ALIASES(half, half)
LAMBENT_VEC_ALIASES(float, float)
LAMBENT_VEC_ALIASES(double, double)
#undef LAMBENT_VEC_ALIASES

}  // namespace lambent
