// A run is what a load or store covers when a loop takes it through consecutive elements.
#pragma once

#include "ir/loop_analyses.hpp"

namespace lambent::compiler {

struct Run {
  llvm::Instruction* access;
  const llvm::SCEV* start;
};

// Those that may be read ahead, or written late, anywhere within the loop. Every step makes each access, and nothing
// else in the loop can tell. The loop must have steps_of. `assumed` gains what they rest on: that a 32-bit index does
// not wrap.
llvm::SmallVector<Run> find_runs(const llvm::Loop& loop, LoopAnalyses& analyses,
                                 llvm::SmallVectorImpl<const llvm::SCEVPredicate*>& assumed);

// Whether a step needs a result of the step before, and so the loop has no vector form along itself.
bool runs_in_order(llvm::Loop& loop, LoopAnalyses& analyses);

}  // namespace lambent::compiler
