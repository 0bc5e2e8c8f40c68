// Which values of a loop slide from item to item, as a[i + k] does: one item's at a step is its neighbour's at the
// next.
#pragma once

#include "analysis/reuse.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace lambent::compiler::gpu {

// Beside values that all the items of a line share, the work uses those of the lists.
struct Window : OwnWork {
  unsigned cost() const;  // of an item's step

  bool runs_backwards = false;                        // as a[i - k] does
  llvm::SmallSetVector<llvm::Value*, 4> sliding;      // numbers
  llvm::SmallMapVector<llvm::Value*, bool, 2> tests;  // that slide too, each with its likely answer far from a border
  llvm::SmallVector<llvm::PHINode*, 2> counters;      // that the items share
  // Loads whose address the items share, and whose guard is one of the tests. See look_through_guard.
  llvm::SmallSetVector<llvm::LoadInst*, 2> guarded;
};

// For the items along one of the item's indices. Empty unless something slides, and all else fits the lists.
std::optional<Window> find_window(const ItemLoop& loop, const llvm::Argument& index);

}  // namespace lambent::compiler::gpu
