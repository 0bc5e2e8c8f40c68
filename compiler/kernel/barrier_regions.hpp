// Cuts an item at its barriers, for devices on which its regions must run under a loop of ours.
#pragma once

#include "kernel/kernel.hpp"

namespace lambent::compiler {

struct BarrierRegions {
  // An item's memory that outlasts a region: one of its variables, or a value that is live across a barrier.
  struct Slot {
    std::string name;
    llvm::Type* type;
    llvm::Align alignment;
  };

  // i32 step(the item's arguments..., i32 region, ptr slots...) runs from the start, for region 1, or from a barrier,
  // up to the next barrier. It returns the region that follows, or 0 at the item's end.
  llvm::Function* step = nullptr;
  unsigned count = 1;
  std::vector<Slot> slots;
};

// Leaves the kernel's item without a body.
BarrierRegions split_at_barriers(Kernel& kernel);

}  // namespace lambent::compiler
