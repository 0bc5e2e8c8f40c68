#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// Makes an ordinary variable of each alloca() or variable-length array whose size has turned out to be constant, as
// Eigen's scratch space does for fixed-size types. Returns whether it found any.
bool fix_stack_arrays(llvm::Function& entry);

}  // namespace lambent::compiler
