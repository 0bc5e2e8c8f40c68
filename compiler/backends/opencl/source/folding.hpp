#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

using Folded = llvm::DenseSet<const llvm::Value*>;

// Picks the instructions that are written where they are used, and so need no variable: pure values with one use in
// their own block, loads that cross no write on the way there, and addresses, which are repeated at each access.
Folded choose_folded(const llvm::Function& function);

}  // namespace lambent::compiler::opencl
