#pragma once

#include "backends/cpu/group_regions.hpp"
#include "backends/cpu/vector/vector_unit.hpp"

namespace lambent::compiler::cpu {

// The values that an item keeps across barriers, in one piece. Its arrays stay apart.
struct ItemRecord {
  explicit ItemRecord(llvm::ArrayRef<GroupRegions::Slot> slots);

  llvm::SmallDenseMap<unsigned, std::uint64_t> offsets;  // by slot
  std::uint64_t bytes = 0;
};

// A copy of the region's function, in normal form, whose vectors hold neighbouring values of the record. It takes the
// item's record for each slot in that, and its arrays are not interleaved.
llvm::Function& pack_region(const GroupRegions::Region& region, const ItemRecord& record, VectorUnit unit,
                            PassRunner& passes);

}  // namespace lambent::compiler::cpu
