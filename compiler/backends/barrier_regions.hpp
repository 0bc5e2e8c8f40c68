// Cuts an item at its barriers, for devices on which its regions must run under a loop of ours.
#pragma once

#include "ir/kernel.hpp"

#include <llvm/ADT/SmallPtrSet.h>

namespace lambent::compiler {

struct BarrierRegions {
  // An item's memory that outlasts a region: one of its variables, or a value that is live across a barrier.
  struct Slot {
    std::string name;
    llvm::Type* type;
    llvm::Align alignment;
    bool is_shared;
    bool is_variable;  // else a value, whose address the item never sees
  };

  // i32 step(the item's arguments..., i32 region, ptr slots...) runs from the start, for region 1, or from a barrier,
  // up to the next barrier. It returns the region that follows, or 0 at the item's end.
  llvm::Function* step = nullptr;
  unsigned count = 1;
  std::vector<Slot> slots;
};

// Leaves the kernel's item without a body. The `shared` values are the same in all items of a group. Their slots are
// marked, and what follows cheaply from them is computed again instead of being kept.
BarrierRegions split_at_barriers(Kernel& kernel, const llvm::SmallPtrSetImpl<const llvm::Value*>& shared =
                                                     llvm::SmallPtrSet<const llvm::Value*, 1>());

}  // namespace lambent::compiler
