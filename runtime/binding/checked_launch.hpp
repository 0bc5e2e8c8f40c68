// Chooses how a launch of a checked kernel runs: what its footprints prove, no item need check.
#pragma once

#include "binding/arguments.hpp"

#include <lambent/detail/checks.hpp>

namespace lambent::detail {

bool footprints_lie_inside(const Arguments& arguments, const Extents& extents, ItemSlice slice,
                           const GroupLayout* groups);

Instrumentation choose_instrumentation(const check_plan& plan, const Arguments& arguments, const Extents& extents,
                                       ItemSlice slice, bool is_disjoint, const Device& device);

}  // namespace lambent::detail
