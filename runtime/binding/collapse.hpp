// Decides whether a launch runs its items' loops as further dimensions. See detail/collapse.hpp.
#pragma once

#include "binding/arguments.hpp"

#include <lambent/detail/collapse.hpp>

namespace lambent::detail {

// Whether that is proved to give the same result, and is likely to be faster.
bool may_collapse(const collapse_plan& plan, const Arguments& arguments, const Extents& extents);

// For a launch that may.
Extents collapsed_extents(const collapse_plan& plan, std::span<const std::uint64_t> values, const Extents& extents);

}  // namespace lambent::detail
