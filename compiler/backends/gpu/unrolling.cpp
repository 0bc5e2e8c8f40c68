#include "backends/gpu/unrolling.hpp"

#include "backends/full_unrolling.hpp"
#include "backends/gpu/tuning.hpp"

#include <llvm/ADT/bit.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

unsigned partial_count(const Loop& loop, ScalarEvolution& evolution) {
  if (!loop.getExitingBlock() || !evolution.hasLoopInvariantBackedgeTakenCount(&loop)) return 0;
  // With a step such as the group's size, the count takes a division: too much to repeat for what is often one trip.
  const SCEV* trips = evolution.getBackedgeTakenCount(&loop);
  auto divides = [](const SCEV* term) {
    return isa<SCEVUDivExpr>(term) && !isa<SCEVConstant>(cast<SCEVUDivExpr>(term)->getRHS());
  };
  if (loop.getParentLoop() && SCEVExprContains(trips, divides)) return 0;
  return std::min(bit_floor(tuning::max_partly_unrolled / instruction_count(loop)),
                  loop.getParentLoop() ? tuning::max_inner_unroll_count : tuning::max_unroll_count);
}

}  // namespace

void unroll_short_loops(Function& function, PassRunner& passes, unsigned limit) {
  unroll_fully(function, passes, limit, tuning::max_unrolled_for_registers);
}

void unroll_loops(Function& entry, PassRunner& passes) {
  passes.run(entry, "loop-mssa(licm<allowspeculation>)");
  unroll_short_loops(entry, passes, tuning::max_fully_unrolled);
  request_unroll_counts(entry, partial_count);
  passes.run(entry, "loop-unroll<O3>,sroa<modify-cfg>,gvn");
}

}  // namespace lambent::compiler::gpu
