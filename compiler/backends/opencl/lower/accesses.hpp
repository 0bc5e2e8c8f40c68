#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Cuts each load and store into pieces of 1, 2, 4 or 8 bytes that are aligned to their size, as OpenCL C requires.
void split_irregular_accesses(llvm::Function& function);

}  // namespace lambent::compiler::opencl
