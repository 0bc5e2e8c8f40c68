#include "backends/guarded_divisions.hpp"

#include <llvm/Analysis/ValueTracking.h>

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

bool has_guarded_division(const Loop& loop, const DominatorTree& dominators) {
  const BasicBlock* latch = loop.getLoopLatch();
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return !(latch && dominators.dominates(block, latch)) && may_trap_on_division(*block);
  });
}

}  // namespace lambent::compiler
