#pragma once

#include "kernel/kernel.hpp"

namespace lambent::compiler::cpu {

struct GroupLoops {
  llvm::Function* function;
  std::uint64_t item_bytes;  // see detail::cpu_group
};

// Replaces the item by a detail::cpu_function that runs one group after another. Each region between barriers becomes a
// loop over the group's items, so a barrier costs nothing but the values that live across it.
GroupLoops build_group_loops(Kernel& kernel);

}  // namespace lambent::compiler::cpu
