#include "backends/cpu/vector/normal_form.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::cpu {

using namespace llvm;

void normalize_control_flow(Function& function, PassRunner& passes) {
  passes.run(function, "lower-switch");
  for (BasicBlock& block : function)
    if (isa<UnreachableInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(function.getContext()));
  EliminateUnreachableBlocks(function);
  passes.run(function, "mergereturn,fix-irreducible,loop-simplify,lcssa");

  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (BasicBlock* latch = loop->getLoopLatch(); !latch->getSingleSuccessor())
      SplitEdge(latch, loop->getHeader(), &dominators, &loops, nullptr, "again");
}

}  // namespace lambent::compiler::cpu
