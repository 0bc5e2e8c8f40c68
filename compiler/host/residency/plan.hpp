// Finds the checks that a function needs. Only a launch can put an array on a device, so whatever one check has
// established holds until the next call that may launch, and needs no second.
#pragma once

#include "host/residency/effects.hpp"

#include <llvm/IR/Dominators.h>

namespace lambent::compiler::residency {

// Those of one block are together, and in order.
Checks plan_checks(llvm::Function& function, llvm::DominatorTree& dominators, Effects& effects);

// The check before a return would make the call before it an ordinary one, and some programs would run out of stack.
// So where it can, this makes sure of the tail call. It comes before plan_checks.
void secure_tail_calls(llvm::Function& function, Effects& effects);

}  // namespace lambent::compiler::residency
