// An item of a group as one function for each region between its barriers.
#pragma once

#include "cpu/vector/shape.hpp"
#include "kernel/barrier_regions.hpp"
#include "kernel/pass_runner.hpp"

namespace lambent::compiler::cpu {

struct GroupRegions {
  struct Slot {
    llvm::Type* type;
    std::uint64_t bytes;   // for each item; 0 for a value that the group has just once
    std::uint64_t stride;  // from one item's start to the next's
  };

  // void region(the item's arguments..., ptr slots..., i64 items). `items` is how many each slot has room for. The last
  // slot gets the number of the region that follows, counted from 1, or 0 at the end.
  std::vector<llvm::Function*> functions;
  std::vector<llvm::SmallVector<unsigned, 2>> successors;  // the regions that may follow each
  std::vector<llvm::SmallVector<bool>> used_slots;         // by each function
  std::vector<unsigned> starts;                            // the line tag of the barrier before each
  std::vector<Slot> slots;
  std::vector<Shape> argument_shapes;  // along a row of the group
};

GroupRegions split_into_regions(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
