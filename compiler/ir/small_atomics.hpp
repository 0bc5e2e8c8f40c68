#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// GPUs have no read-modify-write or compare-exchange narrower than 32 bits. Rewrites those as compare-exchange loops on
// the aligned word around the operand. Atomic loads and stores are left as they are.
void widen_small_atomics(llvm::Function& function);

// Turns an atomic access into plain ones, for memory that no one else can change.
void make_non_atomic(llvm::Instruction& access);

}  // namespace lambent::compiler
