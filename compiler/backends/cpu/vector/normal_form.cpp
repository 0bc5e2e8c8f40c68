#include "backends/cpu/vector/normal_form.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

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

void restore_extensions(Function& function) {
  using namespace PatternMatch;
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction& instruction : instructions(function)) {
    Value *high = nullptr, *source = nullptr;
    const APInt *shift = nullptr, *addend = nullptr;
    if (!instruction.getType()->isIntegerTy(64) || !match(&instruction, m_AShr(m_Value(high), m_APInt(shift))) ||
        shift->ugt(32))
      continue;
    auto moved_up = m_Shl(m_Value(source), m_SpecificInt(32));
    if (!match(high, moved_up) && !(match(high, m_Add(moved_up, m_APInt(addend))) && addend->countr_zero() >= 32))
      continue;
    IRBuilder<> builder(&instruction);
    Value* narrow = builder.CreateTrunc(source, builder.getInt32Ty());
    if (addend) narrow = builder.CreateAdd(narrow, builder.getInt(addend->extractBits(32, 32)));
    Value* wide = builder.CreateSExt(narrow, instruction.getType());
    instruction.replaceAllUsesWith(*shift == 32 ? wide : builder.CreateShl(wide, 32 - shift->getZExtValue()));
    replaced.emplace_back(&instruction);
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

}  // namespace lambent::compiler::cpu
