#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::opencl {

// OpenCL lets no item leave while others go on to a barrier, so in a kernel that can fault, all barriers become one, in
// a loop that the whole group leaves together.
void prepare_groups(Kernel& kernel, PassRunner& passes);

// Turns barriers into calls of OpenCL's own, and the work of sub-groups into those that detail::uses_sub_groups lists.
void select_group_functions(llvm::Function& item);

}  // namespace lambent::compiler::opencl
