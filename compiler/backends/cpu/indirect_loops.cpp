#include "backends/cpu/indirect_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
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

}  // namespace

void keep_indirect_loops_scalar(Function& item) {
  DominatorTree dominators(item);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && is_indirect(*loop)) addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
}

}  // namespace lambent::compiler::cpu
