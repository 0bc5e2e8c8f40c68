#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Builds a function that takes the arguments of `count` calls, one call's after another's, and runs each instruction
// for all of them before the next. A group's row may be a single vector, and then only other rows can hide its latency.
// The code must be straight.
llvm::Function& run_in_lockstep(llvm::Function& straight, unsigned count);

// Whether each block has one successor at most.
bool is_straight(const llvm::Function& function);

}  // namespace lambent::compiler::cpu
