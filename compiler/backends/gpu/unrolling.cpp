#include "backends/gpu/unrolling.hpp"

#include "analysis/item_memory.hpp"
#include "backends/gpu/tuning.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/ADT/bit.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

constexpr unsigned max_nesting = 4;

unsigned size_of(const Loop& loop) {
  unsigned size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool indexes_private_array(const Loop& loop) {
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      for (const Access& access : accesses_of(instruction))
        if (is_private(access) && !loop.isLoopInvariant(access.pointer->get())) return true;
  return false;
}

// Gives each innermost loop the count that `choose` returns, if that is more than 1. Returns whether it gave any.
bool request_counts(Function& function, function_ref<unsigned(const Loop&, ScalarEvolution&)> choose) {
  LoopAnalyses analyses(function);
  bool found = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    if (unsigned count = choose(*loop, analyses.evolution); count > 1) {
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
      found = true;
    }
  }
  return found;
}

unsigned full_count(const Loop& loop, ScalarEvolution& evolution, unsigned usual_limit) {
  std::uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  std::uint64_t limit = indexes_private_array(loop) ? tuning::max_unrolled_for_registers : usual_limit;
  return trips * size_of(loop) <= limit ? trips : 0;
}

unsigned partial_count(const Loop& loop, ScalarEvolution& evolution) {
  if (!loop.getExitingBlock() || !evolution.hasLoopInvariantBackedgeTakenCount(&loop)) return 0;
  // With a step such as the group's size, the count takes a division: too much to repeat for what is often one trip.
  const SCEV* trips = evolution.getBackedgeTakenCount(&loop);
  auto divides = [](const SCEV* term) {
    return isa<SCEVUDivExpr>(term) && !isa<SCEVConstant>(cast<SCEVUDivExpr>(term)->getRHS());
  };
  if (loop.getParentLoop() && SCEVExprContains(trips, divides)) return 0;
  return std::min(bit_floor(tuning::max_partly_unrolled / size_of(loop)),
                  loop.getParentLoop() ? tuning::max_inner_unroll_count : tuning::max_unroll_count);
}

}  // namespace

void unroll_short_loops(Function& function, PassRunner& passes, unsigned limit) {
  auto count = [&](const Loop& loop, ScalarEvolution& evolution) { return full_count(loop, evolution, limit); };
  for (unsigned level = 0; level < max_nesting && request_counts(function, count); ++level)
    passes.run(function, "loop(loop-unroll-full),sroa<modify-cfg>,early-cse,simplifycfg,loop-simplify");
}

void unroll_loops(Function& entry, PassRunner& passes) {
  passes.run(entry, "loop-mssa(licm<allowspeculation>)");
  unroll_short_loops(entry, passes, tuning::max_fully_unrolled);
  request_counts(entry, partial_count);
  passes.run(entry, "loop-unroll<O3>,sroa<modify-cfg>,gvn");
}

}  // namespace lambent::compiler::gpu
