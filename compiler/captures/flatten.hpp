#pragma once

#include "captures/nesting.hpp"
#include "captures/parameters.hpp"

namespace lambent::compiler {

// Turns `entry(body, indices...)` into `item(parameters..., indices...)`, which touches no host memory. The code keeps
// its loads: only the addresses of the body and of the globals change, to those of private copies and device copies.
// With `tags`, the start of each array is tagged.
void flatten(Kernel& kernel, const PointsTo& points_to, const Usage& usage, llvm::ArrayRef<NestedRead> nested_reads,
             ParameterPlan plan, ArrayTags* tags, const Diagnostics& diagnostics);

// What a fault reports: the item's indices in the whole range.
llvm::SmallVector<llvm::Value*, 3> global_indices(const Kernel& kernel);

}  // namespace lambent::compiler
