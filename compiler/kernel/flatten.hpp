#pragma once

#include "kernel/nesting.hpp"
#include "kernel/parameters.hpp"

namespace lambent::compiler {

// Turns `entry(body, indices...)` into `item(parameters..., indices...)`, which touches no host memory. The code keeps
// its loads: only the addresses of the body and of the globals change, to those of shadows and mirrors.
void flatten(Kernel& kernel, const PointsTo& points_to, const Usage& usage, llvm::ArrayRef<NestedRead> nested_reads,
             ParameterPlan plan, const Diagnostics& diagnostics);

}  // namespace lambent::compiler
