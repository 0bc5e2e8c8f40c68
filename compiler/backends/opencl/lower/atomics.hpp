#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Turns atomic operations on global memory into OpenCL 1.2's functions, which are relaxed, with a fence on each side
// that the ordering asks for. What has no function becomes a compare-exchange loop. Atomic operations on private
// memory become plain ones. Runs after address spaces are assigned.
void lower_atomics(llvm::Function& function);

}  // namespace lambent::compiler::opencl
