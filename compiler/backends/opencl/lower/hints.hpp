#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Removes what speaks only to LLVM's optimiser: assumptions, lifetimes, `freeze`, and undefined values, which become
// zero. C has no `freeze`, so arithmetic that feeds one is made to wrap.
void remove_hints(llvm::Function& function);

}  // namespace lambent::compiler::opencl
