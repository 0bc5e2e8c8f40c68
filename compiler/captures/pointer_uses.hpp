// A pointer's type does not say whether it leads to one object or into an array, nor a reference's whether its object
// is part of a larger one. The kernel's uses do. One object is the better reading, since its values become parameters.
#pragma once

#include "captures/points_to.hpp"
#include "ir/diagnostics.hpp"

namespace lambent::compiler {

// Repeats the analysis until it fits every use. A pointer that is only copied keeps the host's value.
PointsTo follow_pointers(llvm::Function& entry, Layout& layout, const Diagnostics& diagnostics);

}  // namespace lambent::compiler
