#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Takes the constants out of indices into local memory, so that a[i + 1] is one past a[i]. C cannot say that an
// unsigned sum does not wrap, so a driver would keep each address in a register of its own, and merge no accesses.
void separate_local_offsets(llvm::Function& function);

}  // namespace lambent::compiler::opencl
