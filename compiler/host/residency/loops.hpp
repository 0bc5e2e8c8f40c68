// Keeps checks out of the host's loops, which run at full speed while nothing is on a device.
#pragma once

#include "host/residency/effects.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::residency {

using LoopBlocks = llvm::SmallPtrSet<const llvm::BasicBlock*, 16>;

// Where every iteration of a loop that cannot launch uses the same bytes, or the next ones, one check before the loop
// takes them all.
void hoist_checks(Checks& checks, LoopAnalyses& analyses, Effects& effects);

// Blocks of loops that cannot launch, and run only while something is on a device. Each has one that runs before its
// loop, with no launch in between.
using WatchedBlocks = llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*>;

// For a function that is such as a whole.
WatchedBlocks blocks_in_loops(const llvm::LoopInfo& loops);
LoopBlocks blocks_in_innermost_loops(const llvm::LoopInfo& loops);

// A loop that cannot launch and still has checks gets a copy without them, which runs if `is_watching`, a condition
// that it makes before the loop, is false. Returns the blocks that keep their checks. The analyses end here.
WatchedBlocks copy_loops(Checks& checks, LoopAnalyses& analyses, Effects& effects,
                         llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> is_watching);

}  // namespace lambent::compiler::residency
