// What a sort moves: keys, and perhaps a value with each.
#pragma once

#include <lambent/detail/algorithms/runtime.hpp>

#include <cstdint>
#include <type_traits>

namespace lambent::detail::algorithms {

struct no_value {};

template <class Key, class Value>
struct sort_table {
  static constexpr bool has_values = !std::is_same_v<Value, no_value>;

  static sort_table make_temporary(const queue& queue, std::int64_t count, std::source_location where) {
    return {temporary<Key>(queue, count, where), temporary<Value>(queue, has_values ? count : 0, where)};
  }

  std::int64_t count() const { return static_cast<std::int64_t>(keys.size()); }

  // Stores `key`, with the value of row `origin` in `source`.
  void put(std::int64_t row, const Key& key, const sort_table& source, std::int64_t origin) const {
    keys[row] = key;
    if constexpr (has_values) values[row] = source.values[origin];
  }

  buffer<Key> keys;
  buffer<Value> values;
};

}  // namespace lambent::detail::algorithms
