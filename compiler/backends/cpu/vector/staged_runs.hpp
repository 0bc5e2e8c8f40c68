// Where each item's loop runs along a row of its own, a vector's lanes lie far apart at every step. A piece of each
// row is then transposed into a private array, or out of one, and the loop uses that.
#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

struct StagedRuns {
  llvm::Function* function;   // in normal form
  std::uint64_t added_bytes;  // for each lane
  // Takes an item's arguments, and returns the i64 length of its chief run without running it, or -1 if it has none.
  // Null if that cannot be known.
  llvm::Function* probe;
};

// Rewrites a copy of the function, whose private arrays have been laid out.
std::optional<StagedRuns> stage_runs(const Divergence& shapes, llvm::ArrayRef<Shape> arguments, PassRunner& passes);

}  // namespace lambent::compiler::cpu
