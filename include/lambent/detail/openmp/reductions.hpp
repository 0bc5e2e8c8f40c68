// A reduction's variable while a kernel runs. The host calls `prepare` before the launch, and `finish` if that has
// run. Each item works on what `start` gives, and passes it to `add`.
#pragma once

#include <lambent/detail/openmp/launch.hpp>

namespace lambent::detail::openmp {

// In the spellings that kernels take for shared updates.
#define LAMBENT_OPERATION(name, update)          \
  struct name {                                  \
    template <class T>                           \
    static void apply(T& total, const T value) { \
      update;                                    \
    }                                            \
  }
LAMBENT_OPERATION(sum, total += value);
LAMBENT_OPERATION(product, total *= value);
LAMBENT_OPERATION(bit_and, total &= value);
LAMBENT_OPERATION(bit_or, total |= value);
LAMBENT_OPERATION(bit_xor, total ^= value);
LAMBENT_OPERATION(all, total = total && value);
LAMBENT_OPERATION(any, total = total || value);
LAMBENT_OPERATION(least, if (value < total) total = value);
LAMBENT_OPERATION(most, if (value > total) total = value);
#undef LAMBENT_OPERATION
struct declared {};

// Sets its second argument to the value that a thread would start from.
template <class T>
using starter = void (*)(T& original, T& identity);

template <class T>
T identity_for(const T& original, starter<T> start) {
  T copy = original, identity = original;
  start(copy, identity);
  return identity;
}

// Of elements that are moved as bytes.
template <class T>
struct storage {
  storage() = default;
  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  ~storage() { __builtin_free(items); }

  bool allocate(long count) {
    __builtin_free(items);
    items = alignof(T) <= 16 ? static_cast<T*>(__builtin_malloc(count * sizeof(T))) : nullptr;
    return items != nullptr;
  }
  void put(long index, const T& value) const { __builtin_memcpy(items + index, &value, sizeof(T)); }

  T* items = nullptr;
};

template <class Operation, class T, class Combine>
struct number_reduction {
  static constexpr bool is_possible = true;

  number_reduction(T& variable, starter<T> start, Combine combination)
      : original(variable), combine(combination), identity(identity_for(variable, start)), total(identity) {}

  bool prepare(long) { return true; }
  T start() const { return identity; }
  void add(T value, long) { Operation::apply(total, value); }
  void finish() { combine(original, total); }

  T& original;
  Combine combine;
  T identity, total;
};

// All items share one copy, as the iterations of one thread would.
template <class Row, class Combine>
struct section {
  using T = __remove_all_extents(Row);
  static constexpr bool is_possible = __is_trivially_copyable(T);

  section(Row* rows, long first_row, long length, starter<T> start, Combine combination)
      : original(reinterpret_cast<T*>(rows + first_row)),
        first(first_row),
        count(length * static_cast<long>(sizeof(Row) / sizeof(T))),
        starting(start),
        combine(combination) {}

  bool prepare(long) {
    if (count <= 0 || !copy.allocate(count)) return false;
    for (long i = 0; i < count; ++i) copy.put(i, identity_for(original[i], starting));
    cells = reinterpret_cast<Row*>(copy.items) - first;
    return true;
  }
  Row* start() const { return cells; }
  void add(const Row*, long) {}
  void finish() {
    for (long i = 0; i < count; ++i) combine(original[i], copy.items[i]);
  }

  T* original;
  long first, count;
  starter<T> starting;
  Combine combine;
  storage<T> copy;
  Row* cells = nullptr;
};

template <class Array, class Combine>
struct array_reduction : section<__remove_extent(Array), Combine> {
  array_reduction(Array& array, starter<__remove_all_extents(Array)> start, Combine combination)
      : section<__remove_extent(Array), Combine>(array, 0, sizeof array / sizeof array[0], start, combination) {}

  Array& start() const { return *reinterpret_cast<Array*>(this->cells); }
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Each item leaves its value, and further kernels combine neighbours, which keeps the order of the iterations.
template <class T, class Combine>
struct object_reduction {
  static constexpr bool is_possible = __is_trivially_copyable(T);
  static constexpr long most_bytes = 1L << 31, fan_in = 32, few = 1024;

  object_reduction(T& variable, starter<T> start, Combine combination)
      : original(variable), starting(start), combine(combination) {}

  bool prepare(long items) {
    count = items;
    if (items > most_bytes / static_cast<long>(sizeof(T)) || !values.allocate(items)) return false;
    const T identity = identity_for(original, starting);
    __builtin_memcpy(identity_bytes, &identity, sizeof(T));
    return true;
  }
  T start() const { return *reinterpret_cast<const T*>(identity_bytes); }
  void add(const T& value, long position) { values.put(position, value); }

  void finish() {
    while (count > few && fold()) {
    }
    for (long i = 0; i < count; ++i) combine(original, values.items[i]);
  }

  bool fold() {
    storage<T> sums;
    const long length = count, parts = (length + fan_in - 1) / fan_in;
    const T* from = values.items;
    const Combine combination = combine;
    const auto kernel = [&](long part) {
      T total = from[part * fan_in];
      for (long k = 1; k < fan_in; ++k) {
        if (part * fan_in + k < length) combination(total, from[part * fan_in + k]);
      }
      sums.put(part, total);
    };
    if (!sums.allocate(parts) || !launch_body(nest<long>{{parts}}, /*needs_proof=*/false, kernel)) return false;
    T* folded = sums.items;
    sums.items = values.items;
    values.items = folded;
    count = parts;
    return true;
  }

  T& original;
  starter<T> starting;
  Combine combine;
  alignas(T) unsigned char identity_bytes[sizeof(T)];
  storage<T> values;
  long count = 0;
};

template <class Operation, class T, class Combine>
using reduction =
    typename choice<__is_array(T), array_reduction<T, Combine>,
                    typename choice<__is_arithmetic(T) && !__is_same(Operation, declared),
                                    number_reduction<Operation, T, Combine>, object_reduction<T, Combine>>::type>::type;

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::openmp
