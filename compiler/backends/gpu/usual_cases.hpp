// Neighbouring items can share a load only if straight code makes it for both. So a filter gets a copy for each of its
// usual sizes, and any item one for when it is far from the borders.
#pragma once

#include "backends/gpu/tile_builder.hpp"

namespace lambent::compiler::gpu {

struct UsualCase {
  llvm::Function* item;  // without loops
  // It is right where this parameter of the kernel has this value, and where this function of its arguments, which
  // reads no memory, returns true. Either may be null.
  const llvm::Argument* parameter;
  unsigned value;
  llvm::Function* is_interior;

  bool always_applies() const { return !parameter && !is_interior; }
};

// The smallest first. Empty if the item has loops that no one value makes short.
llvm::SmallVector<UsualCase> find_usual_cases(const Kernel& kernel, PassRunner& passes);

// Makes the item choose between two copies of itself, of which the first is for far from the borders. Returns false if
// they would be the same.
bool split_at_borders(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::gpu
