// Whether a part of an item may run before its time.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace lambent::compiler {

// Whether all that the item has done once `last` has run can be done beforehand as well, without its stores to shared
// memory, and gives the same values then. Other items cannot change those, since items are independent.
bool can_run_ahead(llvm::Instruction& last);

// Whether it is a load that can, with no loop on the way to it.
bool can_load_ahead(llvm::Instruction& load, const llvm::LoopInfo& loops);

// Leaves only such a part: all that comes before `end`. Returns the branch that stands in its place, and ends the item.
llvm::Instruction& keep_only_before(llvm::Instruction& end);

// Whether one of the two may write what the other reads or writes.
bool may_interfere(llvm::Instruction& a, llvm::Instruction& b);

// Beyond hints to the optimiser.
bool has_effect(const llvm::Instruction& instruction);

}  // namespace lambent::compiler
