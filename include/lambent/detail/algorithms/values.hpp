// Holders for a kernel's values.
#pragma once

namespace lambent::detail::algorithms {

// An array of a type that need have no default constructor. Indexed by constants, it lives in registers.
template <class T, int N>
class registers {
 public:
  // An initialiser would store single bytes, and the compiler would then keep each in a register of its own.
  registers() { __builtin_memset(bytes_, 0, sizeof bytes_); }

  T& operator[](int index) { return reinterpret_cast<T*>(bytes_)[index]; }
  const T& operator[](int index) const { return reinterpret_cast<const T*>(bytes_)[index]; }

 private:
  alignas(T) unsigned char bytes_[N * sizeof(T)];
};

// `which ? a : b` would choose between two addresses, and so keep a struct out of registers.
template <class T>
T pick(bool which, const T& a, const T& b) {
  T chosen = b;
  if (which) chosen = a;
  return chosen;
}

// The combination of no values, or of some.
template <class T>
struct running {
  running() = default;
  explicit running(const T& value) : has_value(true) { value_[0] = value; }
  template <class Other>
  explicit running(const running<Other>& other) : has_value(other.has_value) {
    value_[0] = static_cast<T>(*other);
  }

  const T& operator*() const { return value_[0]; }
  T after(const T& next, const auto& op) const { return has_value ? static_cast<T>(op(value_[0], next)) : next; }
  void append(const T& next, const auto& op) {
    value_[0] = after(next, op);
    has_value = true;
  }

  bool has_value = false;

 private:
  registers<T, 1> value_;
};

}  // namespace lambent::detail::algorithms
