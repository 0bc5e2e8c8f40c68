// Neighbouring items can share a load only if straight code makes it for both. So a filter gets a copy for each of its
// usual sizes, and any item one for when it is far from the borders.
#pragma once

#include "backends/gpu/tile_builder.hpp"

namespace lambent::compiler::gpu {

struct UsualCase {
  llvm::Function* item;  // without loops
  // Takes the same arguments, and returns whether `item` is right for them. It reads no memory.
  llvm::Function* applies;

  bool always_applies() const { return applies->getInstructionCount() == 1; }
};

// The smallest first. Empty if the item has loops that no one value makes short.
llvm::SmallVector<UsualCase> find_usual_cases(const Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::gpu
