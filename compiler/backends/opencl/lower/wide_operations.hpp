#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Above 64 bits, rewrites division and the conversions to and from floating point with operations that
// split_wide_integers can do word by word. Leaves integer intrinsics and `freeze` behind.
void expand_wide_operations(llvm::Function& function);

}  // namespace lambent::compiler::opencl
