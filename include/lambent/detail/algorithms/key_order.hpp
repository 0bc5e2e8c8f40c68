// The order of numbers under the standard comparators. Zeros of either sign are equal, and a NaN comes after every
// number in both directions. It is defined on the bits, so -ffast-math and flushed denormals do not change it.
#pragma once

#include <lambent/detail/algorithms/operators.hpp>
#include <lambent/half.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace lambent::detail::algorithms {

template <class Key>
concept ieee_number = std::is_same_v<Key, float> || std::is_same_v<Key, double> || half_or_bfloat16<Key>;

template <class Less, class Key>
concept ascending = standard<Less, std::less, Key> || std::is_same_v<Less, std::ranges::less>;
template <class Less, class Key>
concept descending = standard<Less, std::greater, Key> || std::is_same_v<Less, std::ranges::greater>;

template <class Less, class Key>
concept numeric_order = (ieee_number<Key> || (std::is_integral_v<Key> && sizeof(Key) <= 8)) &&
                        (ascending<Less, Key> || descending<Less, Key>);

template <std::size_t Bytes>
using unsigned_of_size = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

// Maps keys to unsigned numbers that ascend in the order.
template <class Key, bool Descending>
struct key_order {
  using rank_type = unsigned_of_size<sizeof(Key)>;
  static constexpr rank_type last = std::numeric_limits<rank_type>::max(), sign = last - last / 2;

  static constexpr rank_type flipped = (std::is_signed_v<Key> ? sign : 0) ^ (Descending ? last : 0);
  static constexpr rank_type bits_of_last = ieee_number<Key> ? last : last ^ flipped;

  static rank_type bits_of(const Key& key) { return __builtin_bit_cast(rank_type, key); }

  static rank_type rank(rank_type bits) {
    if constexpr (ieee_number<Key>) {
      constexpr int fraction_bits = std::numeric_limits<Key>::digits - 1;
      constexpr rank_type infinity = (sign - 1) >> fraction_bits << fraction_bits;
      const rank_type magnitude = bits & (sign - 1);
      if (magnitude > infinity) return last;
      return static_cast<rank_type>((bits >= sign) != Descending ? sign - magnitude : sign + magnitude);
    } else {
      return static_cast<rank_type>(bits ^ flipped);
    }
  }

  bool operator()(const Key& a, const Key& b) const { return rank(bits_of(a)) < rank(bits_of(b)); }
};

}  // namespace lambent::detail::algorithms
