// An item of a group as one function for each region between its barriers.
#pragma once

#include "backends/barrier_regions.hpp"
#include "backends/cpu/vector/shape.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

struct GroupRegions {
  struct Slot {
    llvm::Type* type;
    std::uint64_t bytes;   // for each item; 0 for a value that the group has just once
    std::uint64_t stride;  // from one item's start to the next's
    bool is_variable = false;
  };

  struct Region {
    // void(the item's arguments..., ptr used slots..., i64 items). `items` is how many each slot has room for.
    llvm::Function* function = nullptr;
    std::vector<Shape> argument_shapes = {};  // along a row of the group
    llvm::SmallVector<unsigned> used_slots = {};
    llvm::SmallVector<unsigned, 2> successors = {};  // counted from 1
    unsigned line_tag = 0;                           // of the barrier before it
    double frequency = 1;                            // for each item, as a guess
  };

  std::vector<Region> all;
  // The last gets the number of the region that follows, or 0 at the end.
  std::vector<Slot> slots;
};

GroupRegions split_into_regions(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
