// Whether two different items can touch the same byte.
#pragma once

#include "common/access_model.hpp"

namespace lambent::detail {

enum class Answer { no, unknown, yes };

inline constexpr Wide any_distance = Wide{1} << 64;

// Whether the addresses move alike from item to item, so that their distance is fixed.
bool move_together(const AccessShape& some, const AccessShape& other);

// Whether one item reaches a byte by `some`, and another by `other`, if every value of their axes is taken. Of shapes
// that move together, only items count whose digits are at most `distance` apart. Of others, only a few items are
// tried, so the answer is `no` only if the shapes lie apart.
Answer meet(const AccessShape& some, const AccessShape& other, Wide distance = any_distance);

// As meet, for two items that have the same first so many indices.
Answer meet_with_same_indices(const AccessShape& some, const AccessShape& other, std::span<const Digit> digits,
                              std::size_t same_dimensions);

// Whether they share a byte, in one item or in two.
Answer overlap(const AccessShape& some, const AccessShape& other);

}  // namespace lambent::detail
