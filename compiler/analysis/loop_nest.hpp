// Which of an item's loops could be further dimensions of its range. Only a launch can prove that they are.
#pragma once

#include "ir/kernel.hpp"
#include "ir/loop_analyses.hpp"

namespace lambent::compiler {

// Loops that share an index, and of which none is inside another. Each other loop is inside one, or around one.
struct NestLevel {
  llvm::SmallVector<llvm::BasicBlock*, 2> headers;
  std::int64_t last_index = -1;  // the step that bounds it, for all of them
  bool is_same_for_all = true;   // in each loop, for every item
  bool is_outermost = true;
};

struct LoopNest {
  llvm::SmallVector<NestLevel, 2> levels;  // the outer first
  std::vector<detail::footprint_step> steps;
};

// For an optimised kernel over a plain range, whose loops are in simplified form. It has no levels if there are none.
LoopNest find_loop_nest(const Kernel& kernel);

}  // namespace lambent::compiler
