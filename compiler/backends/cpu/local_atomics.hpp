// One thread runs a whole group, so an atomic on local memory needs no lock. It must still run one item at a time.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Before vectorising, while local memory can still be told apart.
void mark_local_atomics(llvm::Function& item);

void lower_local_atomics(llvm::Function& function);

}  // namespace lambent::compiler::cpu
