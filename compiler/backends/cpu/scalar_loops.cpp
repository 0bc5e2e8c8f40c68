#include "backends/cpu/scalar_loops.hpp"

#include "backends/guarded_divisions.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

bool comes_from_a_load(const Value* value, const Loop& loop, unsigned depth) {
  if (depth == 0 || loop.isLoopInvariant(value) || isa<PHINode>(value)) return false;
  return isa<LoadInst>(value) || any_of(cast<Instruction>(value)->operands(), [&](const Value* operand) {
           return comes_from_a_load(operand, loop, depth - 1);
         });
}

bool is_indirect(const Loop& loop) {
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block)
      if (isa<LoadInst>(instruction) && comes_from_a_load(instruction.getOperand(0), loop, /*depth=*/6)) return true;
  return false;
}

bool is_exact_extreme(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call && is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID()) &&
         !(call->hasNoNaNs() && call->hasNoSignedZeros());
}

bool carries_an_extreme(const Loop& loop) {
  return any_of(loop.getHeader()->phis(), [](const PHINode& variable) {
    return any_of(variable.users(), is_exact_extreme) || any_of(variable.operand_values(), is_exact_extreme);
  });
}

void keep_scalar(const DominatorTree& dominators, function_ref<bool(const Loop&)> is_meant) {
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && is_meant(*loop)) addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
}

}  // namespace

void keep_indirect_loops_scalar(Function& item) { keep_scalar(DominatorTree(item), is_indirect); }

void keep_hazardous_loops_scalar(Function& function) {
  const DominatorTree dominators(function);
  keep_scalar(dominators,
              [&](const Loop& loop) { return has_guarded_division(loop, dominators) || carries_an_extreme(loop); });
}

}  // namespace lambent::compiler::cpu
