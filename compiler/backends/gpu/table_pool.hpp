// The local memory of spread loops.
#pragma once

#include "backends/gpu/spread_loop.hpp"
#include "backends/gpu/tuning.hpp"

#include <map>

namespace lambent::compiler::gpu {

// Three words for each loop, which must be 0 before the group gets to the first.
inline constexpr unsigned words_for_a_loop = 3;

// After each item's steps, so that the owners' wide reads fall in different banks.
inline unsigned padding_of(const llvm::Type& type) { return std::max(tuning::access_width / Table::size_of(type), 1U); }

// How many of a helper's places are different steps of one item, where helpers lie along the steps.
inline unsigned steps_of_helper(unsigned places) { return std::clamp(places / 2, 1U, tuning::helper_steps); }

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

}  // namespace lambent::compiler::gpu
