#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::ptx {

// Moves the computation of `value` before `place`, unless it depends on memory that is read after that. Nothing
// between them may have an effect.
bool hoist(llvm::Value* value, llvm::Instruction* place);

// An exact division or square root has a branch inside, past which ptxas moves no load. So the loads that follow one
// are made before it, and their time is spent together.
void hoist_loads_over_divisions(llvm::Function& entry);

}  // namespace lambent::compiler::ptx
