#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Turns memcpy, memmove and memset, which OpenCL C lacks, into loads and stores: straight code for a short block, else
// a loop. They are as wide as the alignment allows, where LLVM's own expansion moves single bytes.
void expand_block_copies(llvm::Function& function);

}  // namespace lambent::compiler::opencl
