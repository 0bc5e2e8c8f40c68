#include "analysis/runs.hpp"

#include "analysis/running_ahead.hpp"
#include "versions/llvm.hpp"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

std::uint64_t size_of(Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

const SCEV* start_of(Instruction& access, const Loop& loop, LoopAnalyses& analyses, ScevPredicates& assumed) {
  if (!isa<LoadInst, StoreInst>(access) || access.isAtomic() || access.isVolatile() ||
      analyses.loops.getLoopFor(access.getParent()) != &loop ||
      !analyses.dominators.dominates(access.getParent(), loop.getExitingBlock()))
    return nullptr;
  const SCEVAddRecExpr* address = analyses.evolution.convertSCEVToAddRecWithPredicates(
      analyses.evolution.getSCEV(getLoadStorePointerOperand(&access)), &loop, assumed);
  if (!address || address->getLoop() != &loop || !address->isAffine()) return nullptr;
  const auto* stride = dyn_cast<SCEVConstant>(address->getOperand(1));
  return stride && stride->getAPInt() == size_of(access) ? address->getStart() : nullptr;
}

}  // namespace

SmallVector<Run> find_runs(const Loop& loop, LoopAnalyses& analyses, SmallVectorImpl<const SCEVPredicate*>& assumed) {
  SmallVector<Instruction*> accesses;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      if (instruction.mayReadOrWriteMemory()) accesses.push_back(&instruction);

  SmallVector<Run> runs;
  for (Instruction* access : accesses) {
    ScevPredicates needed;
    const SCEV* start = start_of(*access, loop, analyses, needed);
    // An element that is read and then written is not touched again.
    auto is_same_update = [&](Instruction* other) {
      auto [load, store] = isa<LoadInst>(access) ? std::pair(access, other) : std::pair(other, access);
      return isa<LoadInst>(load) && start_of(*other, loop, analyses, needed) == start &&
             size_of(*other) == size_of(*access) && analyses.dominators.dominates(load, store);
    };
    if (!start || !all_of(accesses, [&](Instruction* other) {
          return other == access || !may_interfere(*access, *other) || is_same_update(other);
        }))
      continue;
    runs.push_back({access, start});
    for (const SCEVPredicate* condition : needed)
      if (!is_contained(assumed, condition)) assumed.push_back(condition);
  }
  return runs;
}

bool runs_in_order(Loop& loop, LoopAnalyses& analyses) {
  return !loop.isInnermost() || any_of(loop.getHeader()->phis(), [&](PHINode& phi) {
    if (analyses.evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(analyses.evolution.getSCEV(&phi)))
      return false;
    RecurrenceDescriptor reduction;
    return !RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction) || reduction.hasExactFPMath();
  });
}

}  // namespace lambent::compiler
