// Loops whose lengths follow from an item's arguments, so that their counters' values are known before the item runs.
#pragma once

#include "backends/cpu/vector/entry_values.hpp"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace lambent::compiler::cpu {

struct CountedLoop {
  struct Counter {
    llvm::PHINode* variable;
    llvm::Value* first;
    std::int64_t stride;
  };

  // Lets the evaluator compute what follows from the counters, as it is at the loop's first or last step.
  void go_to_step(bool is_last, llvm::IRBuilder<>& builder, EntryEvaluator& evaluate) const;
  // In a copy of the item, makes the loop end by a counter that starts at 0 in every item.
  void count_from_zero(llvm::ValueToValueMapTy& copies) const;

  llvm::BasicBlock *before, *header;
  llvm::BranchInst* exit;
  bool leaves_if;
  llvm::Value* repeats;  // one less than its steps
  llvm::SmallVector<Counter, 2> counters;
};

// The item must be in normal form. Adds instructions before its loops.
std::vector<CountedLoop> find_counted_loops(llvm::Function& item);

}  // namespace lambent::compiler::cpu
