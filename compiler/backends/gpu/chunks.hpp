// Runs a spread loop for all of a group's items, a chunk of steps at a time. While the owners take one chunk, the
// helpers' loads for the next are under way.
#pragma once

#include "backends/gpu/spread_loop.hpp"

#include <map>

namespace lambent::compiler::gpu {

// A kernel's loops run one after another, and so share their tables.
class TablePool {
 public:
  // Each helper has `places` steps of some items in a chunk.
  TablePool(llvm::ArrayRef<SpreadLoop> loops, unsigned places);

  unsigned places() const { return places_; }
  unsigned fewest_items() const;  // of a group
  unsigned bytes() const;

  // Of the loop's inputs, runs, handed values and drained stores, in that order, and last of its items' steps.
  llvm::SmallVector<Table> take(const SpreadLoop& loop, TileBuilder& builder);

 private:
  using Kind = std::pair<llvm::Type*, unsigned>;

  llvm::SmallVector<Kind> needs_of(const SpreadLoop& loop) const;

  unsigned places_, loop_count_;
  std::map<Kind, llvm::SmallVector<Table>> tables_;
};

// What a thread needs once the group is done.
struct SpreadOutcome {
  llvm::Value* has_run;  // its item's loop, which it must else run by itself
  llvm::SmallVector<llvm::AllocaInst*> results;  // for each phi of the loop's exit
};

// Three words for each loop, which must be 0 before the group gets to the first.
inline constexpr unsigned words_for_a_loop = 3;

// All threads must run this. `is_owner` says whether this one's item stands before the loop. What is emitted uses
// values from there, which the caller must make available.
SpreadOutcome emit_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words,
                          unsigned first_word, llvm::Value* is_owner);

}  // namespace lambent::compiler::gpu
