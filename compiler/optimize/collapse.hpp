// People write `parallel_for` around the outermost loop only, which leaves a GPU a few threads that each walk along a
// row, and hides a product from its tiles. This makes the inner loops further dimensions: see detail/collapse.hpp.
#pragma once

#include "ir/kernel_forms.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// For an optimised kernel that has its patterns. Empty if it has no such loops, or their iterations seem to meet.
// With `keeps_outer_loop`, also if the item's outermost loop is one of them.
std::optional<CollapsedKernel> collapse_loops(const Kernel& kernel, bool keeps_outer_loop, PassRunner& passes);

}  // namespace lambent::compiler
