#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Leaves i1 only the operations that mean the same for C's bool: logic, equality, zero extension and truncation.
void restrict_booleans(llvm::Function& function);

}  // namespace lambent::compiler::opencl
