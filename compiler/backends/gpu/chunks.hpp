// Runs a spread loop for all of a group's items, a chunk of steps at a time. While the owners take one chunk, the
// helpers' loads for the next are under way.
#pragma once

#include "backends/gpu/table_pool.hpp"

namespace lambent::compiler::gpu {

// What a thread needs once the group is done.
struct SpreadOutcome {
  llvm::Value* has_run;                          // its item's loop, which it must else run by itself
  llvm::SmallVector<llvm::AllocaInst*> results;  // for each phi of the loop's exit
};

// All threads must run this. `is_owner` says whether this one's item stands before the loop. What is emitted uses
// values from there, which the caller must make available.
SpreadOutcome emit_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words,
                          unsigned first_word, llvm::Value* is_owner);

}  // namespace lambent::compiler::gpu
