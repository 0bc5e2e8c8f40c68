#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

namespace lambent::compiler {

// Fills in all of a freshly extracted kernel's interface but its parameters, and takes the calls that say so out of its
// code. `entry` is the host's.
void describe_launch(Kernel& kernel, const llvm::Function& entry, const CaptureTree& tree, Diagnostics& diagnostics);

}  // namespace lambent::compiler
