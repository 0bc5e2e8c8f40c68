// Extents that have been checked.
#pragma once

#include <lambent/range.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace lambent::detail {

// The items whose first index lies from `begin` up to `end`.
struct ItemSlice {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
};

// As the user wrote them, the last fastest.
struct Extents {
  std::array<std::int64_t, 3> sizes{1, 1, 1};
  std::size_t dimensions = 1;
  std::int64_t items = 1;

  std::span<const std::int64_t> used() const { return {sizes.data(), dimensions}; }
  std::int64_t items_in(ItemSlice slice) const { return slice.size() * sizes[1] * sizes[2]; }
  // What a slice of about so many rows starts at a multiple of, so that one dimension's slices stay aligned.
  std::int64_t cut_multiple(std::int64_t rows) const;
  // In the order of the GPU drivers: x is the user's last dimension.
  std::array<std::int64_t, 3> fastest_first() const;
  // The indices of an item, from its number in row-major order.
  std::array<std::int64_t, 3> unravel(std::int64_t item) const {
    std::array<std::int64_t, 3> index{};
    for (std::size_t dimension = dimensions - 1; dimension > 0; item /= sizes[dimension--]) {
      index[dimension] = item % sizes[dimension];
    }
    index[0] = item;
    return index;
  }
  std::string text() const;
};

// Throws usage_error for a negative extent or too many items. `owner` is "range" or "buffer".
Extents check_extents(std::span<const extent> given, const char* owner);

// Such as "7" or "(2, 7)".
std::string index_text(std::span<const std::int64_t> index);

}  // namespace lambent::detail
