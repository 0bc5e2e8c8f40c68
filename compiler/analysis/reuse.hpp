// Which work in a loop the items of a row share, and which the items of a column.
#pragma once

#include "analysis/item_loop.hpp"

#include <llvm/ADT/SetVector.h>

namespace lambent::compiler {

// Whether it reads no memory, and may run with any operands.
bool is_harmless(const llvm::Instruction& instruction);

// What each item computes for itself in a loop. It reads no memory, and is harmless for any operands.
struct OwnWork {
  // One for each of the loop's own, and for each value that the work takes from before the loop.
  llvm::SmallVector<LoopVariable> variables(const ItemLoop& loop) const;

  llvm::SmallVector<llvm::Instruction*> own;       // in order, without the variables that the loop carries
  llvm::SmallSetVector<llvm::Value*, 4> of_items;  // from before the loop
};

// Follows the loop's results back to the values that `is_shared` takes. Empty if the rest is not harmless.
std::optional<OwnWork> find_own_work(const ItemLoop& loop, llvm::function_ref<bool(llvm::Value*)> is_shared);

// Beside values that all the items of a plane share, the work uses those of the lists.
struct Reuse : OwnWork {
  llvm::SmallSetVector<llvm::Value*, 4> of_rows, of_columns;
};

// For the plane of two dimensions. Empty unless both share something, and a column's share changes with the step.
std::optional<Reuse> find_reuse(const ItemLoop& loop, unsigned down, unsigned across);

}  // namespace lambent::compiler
