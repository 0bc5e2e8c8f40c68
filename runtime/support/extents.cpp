#include "support/extents.hpp"

#include "support/failure.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace lambent::detail {

std::array<std::int64_t, 3> Extents::fastest_first() const {
  std::array<std::int64_t, 3> reversed{1, 1, 1};
  std::reverse_copy(sizes.begin(), sizes.begin() + dimensions, reversed.begin());
  return reversed;
}

std::int64_t Extents::cut_multiple(std::int64_t rows) const {
  const auto negligible = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(rows) / 256));
  return dimensions == 1 ? std::clamp<std::int64_t>(negligible, 1, 4096) : 1;
}

std::string Extents::text() const { return fmt::format("{}", fmt::join(used(), " x ")); }

Extents check_extents(std::span<const extent> given, const char* owner) {
  Extents extents{.dimensions = given.size()};
  bool overflows = false;
  bool empty = false;
  for (std::size_t dimension = 0; dimension < given.size(); ++dimension) {
    const auto [size, is_unsigned] = given[dimension];
    if (size < 0 && is_unsigned) {
      fail<usage_error>("the {}'s extent {} is too large; look for an unsigned subtraction that went below zero", owner,
                        static_cast<std::uint64_t>(size));
    }
    if (size < 0) fail<usage_error>("the {}'s extent {} is negative; an extent must be 0 or more", owner, size);
    extents.sizes[dimension] = size;
    overflows |= __builtin_mul_overflow(extents.items, size, &extents.items);
    empty |= size == 0;
  }
  if (overflows && !empty) {
    fail<usage_error>("a {} of {} has more than 2^63 - 1 items; use smaller extents", owner, extents.text());
  }
  return extents;
}

std::string index_text(std::span<const std::int64_t> index) {
  return index.size() == 1 ? fmt::format("{}", index[0]) : fmt::format("({})", fmt::join(index, ", "));
}

}  // namespace lambent::detail
