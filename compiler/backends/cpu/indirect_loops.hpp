#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Keeps LLVM from vectorising an item's own loops that load from addresses which they have loaded. Such loops are
// usually short, and their gathers then cost more than they save.
void keep_indirect_loops_scalar(llvm::Function& item);

}  // namespace lambent::compiler::cpu
