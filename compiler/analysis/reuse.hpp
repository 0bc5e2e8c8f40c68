// Which work in a loop the items of a row share, and which the items of a column.
#pragma once

#include "analysis/item_loop.hpp"

#include <llvm/ADT/SetVector.h>

namespace lambent::compiler {

// Whether it reads no memory, and may run with any operands.
bool is_harmless(const llvm::Instruction& instruction);

// Each item has `own` work, which reads no memory, and is harmless for any operands. Beside values that all the items
// of a plane share, it uses those of the three lists.
struct Reuse {
  llvm::SmallVector<llvm::Instruction*> own;  // in order, without the variables that the loop carries
  llvm::SmallSetVector<llvm::Value*, 4> of_rows, of_columns;
  llvm::SmallSetVector<llvm::Value*, 4> of_items;  // from before the loop
};

// For the plane of two dimensions. Empty unless both share something, and a column's share changes with the step.
std::optional<Reuse> find_reuse(const ItemLoop& loop, unsigned down, unsigned across);

}  // namespace lambent::compiler
