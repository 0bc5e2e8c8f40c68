// A kernel that is tuned for a GPU often gives each item a block of sums. With an item in each lane those would not fit
// the registers, and the lanes would read far apart. Here the items run one by one, and a vector holds one item's
// neighbouring sums.
#pragma once

#include "backends/cpu/instruction_set.hpp"
#include "backends/cpu/packed_region.hpp"

#include <llvm/ADT/MapVector.h>

namespace lambent::compiler::cpu {

struct PackedItems {
  // For each item.
  std::uint64_t bytes() const;

  GroupRegions regions;
  ItemRecord record;
  // Those of the regions, by the names of the instruction sets for which this seems the faster way.
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<llvm::Function*>> functions = {};
};

// Empty if it is for none. The kernel's item stays as it is.
std::optional<PackedItems> pack_items(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
