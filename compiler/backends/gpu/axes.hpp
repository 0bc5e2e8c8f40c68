// Along which of an item's dimensions a GPU's neighbouring threads should lie.
#pragma once

#include "backends/gpu/tile_builder.hpp"

namespace lambent::compiler::gpu {

struct Axes {
  unsigned across;
  unsigned down = 0;  // along which these loads run, if there are any:
  llvm::SmallVector<llvm::Instruction*> crossing = {};
};

// The last dimension, unless another makes fewer accesses leap. Up to `most_crossing` loads may be transposed.
Axes choose_axes(const Kernel& kernel, unsigned most_crossing);

}  // namespace lambent::compiler::gpu
