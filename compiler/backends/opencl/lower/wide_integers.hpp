#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Replaces each integer wider than 64 bits with its 64-bit words. Runs after expand_wide_operations and
// widen_odd_integers.
void split_wide_integers(llvm::Function& function);

}  // namespace lambent::compiler::opencl
