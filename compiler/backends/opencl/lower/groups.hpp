#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::opencl {

// OpenCL 1.2 has no sub-groups, so each item is one. It also lets no item leave while others go on to a barrier, so in
// a kernel that can fault, all barriers become one, in a loop that the whole group leaves together.
void prepare_groups(Kernel& kernel, PassRunner& passes);

// Turns barriers into calls of OpenCL's own.
void select_barriers(llvm::Function& item);

}  // namespace lambent::compiler::opencl
