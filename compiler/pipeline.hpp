#pragma once

#include "host/cpu_code.hpp"

#include <llvm/Passes/OptimizationLevel.h>

namespace lambent::compiler {

// Before Clang's own passes. Gives every kernel of the module its descriptor, or reports why not.
std::vector<PendingCode> compile_kernels(llvm::Module& host, llvm::OptimizationLevel level);

}  // namespace lambent::compiler
