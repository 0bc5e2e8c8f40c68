// Moves stretches of a very long function into functions of their own. LLVM's code generator takes time quadratic in a
// function's length, and beside a stretch of many hundred instructions a call costs little.
#pragma once

#include "ir/pass_runner.hpp"

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// The loops that run a group from one barrier to the next, up to the instruction that picks the region after it.
struct RegionCode {
  llvm::BasicBlock* start;
  llvm::Instruction* end;
};

// Before the optimiser, whose time is quadratic too. Where there are many regions, returns a new function for each.
llvm::SmallVector<llvm::Function*> split_off_regions(llvm::Function& function, llvm::ArrayRef<RegionCode> regions,
                                                     PassRunner& passes);

void split_if_long(llvm::Function& function);

}  // namespace lambent::compiler::cpu
