#pragma once

#include "captures/points_to.hpp"
#include "ir/diagnostics.hpp"

namespace lambent::compiler {

// Reports every live use of host data that cannot be given the same meaning on a device: following a raw pointer,
// changing a container or a reference, and letting a device address out.
void validate_captures(llvm::Function& entry, const PointsTo& points_to, Diagnostics& diagnostics);

// Reports accesses through pointers of unknown origin. Any unsupported call yields those, so this comes last.
void validate_origins(llvm::Function& entry, const PointsTo& points_to, Diagnostics& diagnostics);

}  // namespace lambent::compiler
