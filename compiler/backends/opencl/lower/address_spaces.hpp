#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Gives every pointer the one address space that OpenCL C 1.2 requires it to have.
//
// A pointer that may point into several becomes an integer, and each access through it branches on its value. As an
// integer, a global pointer is its address. Private objects whose addresses are needed share one frame, which is
// numbered from a base that no device uses for global memory. A local pointer is its address in another such range.
void assign_address_spaces(llvm::Function& function);

}  // namespace lambent::compiler::opencl
