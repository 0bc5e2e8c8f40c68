#include "backends/guarded_divisions.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool may_trap_on_division(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    return instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction);
  });
}

}  // namespace

bool has_guarded_division(const Function& function) { return any_of(drop_begin(function), may_trap_on_division); }

void keep_loops_with_guarded_divisions_scalar(Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const BasicBlock* latch = loop->getLoopLatch();
    auto is_at_risk = [&](const BasicBlock* block) {
      return !(latch && dominators.dominates(block, latch)) && may_trap_on_division(*block);
    };
    if (loop->isInnermost() && any_of(loop->blocks(), is_at_risk))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
}

}  // namespace lambent::compiler
