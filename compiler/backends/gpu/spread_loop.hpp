// Which of a loop's work needs no earlier step, so that any thread may do it.
#pragma once

#include "analysis/item_loop.hpp"
#include "backends/gpu/tile_builder.hpp"

#include <llvm/ADT/SetVector.h>

namespace lambent::compiler::gpu {

// The item's thread is the loop's owner, and all the group's threads are its helpers.
struct SpreadLoop {
  enum class Layout {
    along_steps,  // neighbouring helpers take neighbouring steps of an item
    along_items,  // or one step of neighbouring items
    joined,       // or neighbouring steps, of loops that each start in memory where the one before ends
  };
  // A load that moves through its array evenly.
  struct Run {
    llvm::LoadInst* load;
    std::int64_t stride;
  };

  // Adds instructions before the loop, which must have steps_of.
  SpreadLoop(llvm::Loop& loop, llvm::ScalarEvolution& evolution);
  // Fills in the rest, once all loops have added theirs.
  void divide_work(const Kernel& kernel, LoopAnalyses& analyses);

  llvm::Loop* loop;
  llvm::Value* steps;  // an i64, or null if that cannot be computed beforehand
  Counters counters;

  Layout layout = Layout::along_steps;
  bool gains = false;  // else it is spread only to keep pace with others that do
  // What helpers do. All of it follows from the inputs, and the step or in a joined loop the runs.
  llvm::SetVector<llvm::Instruction*> handed;       // values for the owner
  llvm::SmallVector<llvm::StoreInst*> free_stores;  // of their own values
  llvm::SmallVector<llvm::StoreInst*> drained;      // stores of the owner's values
  llvm::SmallVector<llvm::LoadInst*> first_loads;   // whose addresses need no other
  llvm::SmallVector<llvm::LoadInst*> later_loads;
  llvm::SmallVector<Run> runs;
  llvm::SetVector<llvm::Value*> inputs;                   // from before the loop, and no parameters
  llvm::SmallPtrSet<const llvm::Value*, 8> same_for_all;  // inputs, and handed values at one step
  unsigned helper_cost = 0, owner_cost = 0;               // of a step
  bool mixes_same_with_own = false;  // whether helpers combine such a value of the loop with an item's
  bool owner_has_work = false;
  bool owner_is_harmless = false;  // its step may be taken with any values
};

// The one parameter or constant into which it points, or null. A table holds a pointer as its distance from that.
llvm::Value* origin_of(llvm::Value* pointer);

}  // namespace lambent::compiler::gpu
