// Each kind of shared update, as a type.
#pragma once

#include <lambent/detail/updates.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace lambent::detail {

template <class T>
T from_bits(std::uint64_t bits) {
  T number;
  std::memcpy(&number, &bits, sizeof number);
  return number;
}

template <class T>
std::uint64_t bits_of(T number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof number);
  return bits;
}

// T is a float for the kinds of floats, and otherwise unsigned.
template <update_kind kind, class T>
struct Arithmetic {
  using Number = T;
  // What a long run of numbers is gathered in.
  using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;

  static T identity() { return from_bits<T>(identity_of(kind, sizeof(T))); }

  template <class U>
  static U combine(U some, U other) {
    using enum update_kind;
    if constexpr (kind == add || kind == float_add) return some + other;
    if constexpr (kind == multiply) return std::uint64_t{some} * other;
    if constexpr (kind == float_multiply) return some * other;
    if constexpr (kind == bit_and) return some & other;
    if constexpr (kind == bit_or) return some | other;
    if constexpr (kind == bit_xor) return some ^ other;
    if constexpr (kind == signed_min) return std::min<std::make_signed_t<U>>(some, other);
    if constexpr (kind == signed_max) return std::max<std::make_signed_t<U>>(some, other);
    if constexpr (kind == unsigned_min) return std::min(some, other);
    if constexpr (kind == unsigned_max) return std::max(some, other);
    if constexpr (kind == float_min) return other < some || (std::isnan(some) && !std::isnan(other)) ? other : some;
    if constexpr (kind == float_max) return other > some || (std::isnan(some) && !std::isnan(other)) ? other : some;
  }

  // Other threads and launches may update the place too. If nothing was gathered, it need not exist.
  static void apply(void* place, Total total) {
    if (bits_of(total) == bits_of(Total{identity()})) return;
    const std::atomic_ref<T> number(*static_cast<T*>(place));
    if constexpr (kind == update_kind::add) {
      number += total;
    } else {
      for (T old = number.load(std::memory_order_relaxed);
           !number.compare_exchange_weak(old, static_cast<T>(combine<Total>(old, total)));) {
      }
    }
  }
};

// Calls `use` with the target's Arithmetic.
decltype(auto) with_arithmetic(const update_target& target, auto&& use) {
  const auto integers = [&]<update_kind kind>() {
    if (target.size == 1) return use(Arithmetic<kind, std::uint8_t>());
    if (target.size == 2) return use(Arithmetic<kind, std::uint16_t>());
    return target.size == 4 ? use(Arithmetic<kind, std::uint32_t>()) : use(Arithmetic<kind, std::uint64_t>());
  };
  const auto floats = [&]<update_kind kind>() {
    return target.size == 4 ? use(Arithmetic<kind, float>()) : use(Arithmetic<kind, double>());
  };
  using enum update_kind;
  switch (target.kind) {
    case add: return integers.template operator()<add>();
    case multiply: return integers.template operator()<multiply>();
    case bit_and: return integers.template operator()<bit_and>();
    case bit_or: return integers.template operator()<bit_or>();
    case bit_xor: return integers.template operator()<bit_xor>();
    case signed_min: return integers.template operator()<signed_min>();
    case signed_max: return integers.template operator()<signed_max>();
    case unsigned_min: return integers.template operator()<unsigned_min>();
    case unsigned_max: return integers.template operator()<unsigned_max>();
    case float_add: return floats.template operator()<float_add>();
    case float_multiply: return floats.template operator()<float_multiply>();
    case float_min: return floats.template operator()<float_min>();
    default: return floats.template operator()<float_max>();
  }
}

}  // namespace lambent::detail
