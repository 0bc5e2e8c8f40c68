#pragma once

#include "host/cpu_code.hpp"

#include <llvm/Passes/OptimizationLevel.h>

namespace lambent::compiler {

// Before Clang's own passes. Gives every kernel of the module its descriptor, or reports why not. One that calls
// other files gets an undefined symbol for it.
std::vector<PendingCode> compile_kernels(llvm::Module& host, llvm::OptimizationLevel level);

// If the module is a request from Lambent's `ld`, defines those symbols in it.
void finish_kernels(llvm::Module& request);

}  // namespace lambent::compiler
