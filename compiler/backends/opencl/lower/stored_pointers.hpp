#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Keeps pointers in memory as 64-bit integers, whatever the device's pointer size, and gives every getelementptr 64-bit
// indices. Afterwards the only pointer operand of an access is its address.
void store_pointers_as_integers(llvm::Function& function);

}  // namespace lambent::compiler::opencl
