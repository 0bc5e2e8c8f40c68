// Atomic operations on an ordinary variable or element, in a kernel or on the host.
#pragma once

#include <atomic>
#include <cstddef>
#include <type_traits>

namespace lambent {

// As std::atomic_ref, with fetch_min and fetch_max, and relaxed unless told otherwise. Its scope is the device.
template <class T>
class atomic_ref {
  static_assert(std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "lambent::atomic_ref takes 32- and 64-bit integers, float and double");

  using order = std::memory_order;
  static constexpr order relaxed = std::memory_order_relaxed;

 public:
  using value_type = T;
  using difference_type = T;
  static constexpr bool is_always_lock_free = true;
  static constexpr std::size_t required_alignment = sizeof(T);

  explicit atomic_ref(T& object) noexcept : object_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;
  ~atomic_ref() = default;

  bool is_lock_free() const noexcept { return true; }

  T load(order how = relaxed) const noexcept {
    T value;
    __atomic_load(object_, &value, int(how));
    return value;
  }
  void store(T value, order how = relaxed) const noexcept { __atomic_store(object_, &value, int(how)); }
  T exchange(T value, order how = relaxed) const noexcept {
    T old;
    __atomic_exchange(object_, &value, &old, int(how));
    return old;
  }
  operator T() const noexcept { return load(); }
  T operator=(T value) const noexcept {
    store(value);
    return value;
  }

  bool compare_exchange_strong(T& expected, T desired, order on_success, order on_failure) const noexcept {
    return __atomic_compare_exchange(object_, &expected, &desired, false, int(on_success), int(on_failure));
  }
  bool compare_exchange_strong(T& expected, T desired, order how = relaxed) const noexcept {
    return compare_exchange_strong(expected, desired, how, without_release(how));
  }
  bool compare_exchange_weak(T& expected, T desired, order on_success, order on_failure) const noexcept {
    return compare_exchange_strong(expected, desired, on_success, on_failure);
  }
  bool compare_exchange_weak(T& expected, T desired, order how = relaxed) const noexcept {
    return compare_exchange_strong(expected, desired, how);
  }

  T fetch_add(T operand, order how = relaxed) const noexcept {
    if constexpr (std::is_integral_v<T> || has_clang_builtins)
      return __atomic_fetch_add(object_, operand, int(how));
    else
      return update(how, [=](T old) { return old + operand; });
  }
  T fetch_sub(T operand, order how = relaxed) const noexcept {
    if constexpr (std::is_integral_v<T>)
      return __atomic_fetch_sub(object_, operand, int(how));
    else
      return fetch_add(-operand, how);
  }

  // As with std::fmin and std::fmax, a NaN loses to any number.
  T fetch_min(T operand, order how = relaxed) const noexcept {
#ifdef __clang__
    if constexpr (std::is_integral_v<T> || has_float_extremes) return __atomic_fetch_min(object_, operand, int(how));
#endif
    return update(how, [=](T old) { return operand < old || is_nan(old) ? operand : old; });
  }
  T fetch_max(T operand, order how = relaxed) const noexcept {
#ifdef __clang__
    if constexpr (std::is_integral_v<T> || has_float_extremes) return __atomic_fetch_max(object_, operand, int(how));
#endif
    return update(how, [=](T old) { return operand > old || is_nan(old) ? operand : old; });
  }

  T fetch_and(T operand, order how = relaxed) const noexcept
    requires std::is_integral_v<T>
  {
    return __atomic_fetch_and(object_, operand, int(how));
  }
  T fetch_or(T operand, order how = relaxed) const noexcept
    requires std::is_integral_v<T>
  {
    return __atomic_fetch_or(object_, operand, int(how));
  }
  T fetch_xor(T operand, order how = relaxed) const noexcept
    requires std::is_integral_v<T>
  {
    return __atomic_fetch_xor(object_, operand, int(how));
  }

  T operator+=(T operand) const noexcept { return T(wrapping(fetch_add(operand)) + wrapping(operand)); }
  T operator-=(T operand) const noexcept { return T(wrapping(fetch_sub(operand)) - wrapping(operand)); }
  T operator&=(T operand) const noexcept
    requires std::is_integral_v<T>
  {
    return fetch_and(operand) & operand;
  }
  T operator|=(T operand) const noexcept
    requires std::is_integral_v<T>
  {
    return fetch_or(operand) | operand;
  }
  T operator^=(T operand) const noexcept
    requires std::is_integral_v<T>
  {
    return fetch_xor(operand) ^ operand;
  }
  T operator++() const noexcept
    requires std::is_integral_v<T>
  {
    return *this += 1;
  }
  T operator--() const noexcept
    requires std::is_integral_v<T>
  {
    return *this -= 1;
  }
  T operator++(int) const noexcept
    requires std::is_integral_v<T>
  {
    return fetch_add(1);
  }
  T operator--(int) const noexcept
    requires std::is_integral_v<T>
  {
    return fetch_sub(1);
  }

 private:
#ifdef __clang__
  static constexpr bool has_clang_builtins = true;
#else
  static constexpr bool has_clang_builtins = false;
#endif

#ifdef __LAMBENT__
  static constexpr bool has_float_extremes = true;  // which the compiler can combine
#else
  static constexpr bool has_float_extremes = false;
#endif

  static constexpr order without_release(order how) {
    if (how == std::memory_order_acq_rel) return std::memory_order_acquire;
    return how == std::memory_order_release ? relaxed : how;
  }

  static bool is_nan(T value) {
    if constexpr (std::is_floating_point_v<T>) return __builtin_isnan(value);
    return false;
  }

  // Atomic arithmetic wraps, on signed integers too.
  static auto wrapping(T value) {
    if constexpr (std::is_integral_v<T>)
      return std::make_unsigned_t<T>(value);
    else
      return value;
  }

  // Most candidates for a minimum lose, and a relaxed update that changes nothing need not write.
  T update(order how, auto change) const noexcept {
    using bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    T old = load();
    for (;;) {
      T wanted = change(old);
      if (how == relaxed && __builtin_bit_cast(bits, wanted) == __builtin_bit_cast(bits, old)) return old;
      if (compare_exchange_weak(old, wanted, how)) return old;
    }
  }

  T* object_;
};

}  // namespace lambent
