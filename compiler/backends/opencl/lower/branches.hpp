#pragma once

#include "ir/pass_runner.hpp"

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Leaves only loops with one entry, since OpenCL need not support others, and only switches on types that C has,
// whose defaults can be reached.
void normalize_branches(llvm::Function& function, PassRunner& passes);

}  // namespace lambent::compiler::opencl
