#include "backends/opencl/lower/branches.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

bool is_irreducible(Function& function) {
  LoopInfo loops{DominatorTree(function)};
  ReversePostOrderTraversal<const Function*> order(&function);
  return containsIrreducibleCFG<const BasicBlock*>(order, loops);
}

// The optimiser narrows a switch to the bits that matter. Returns false if one is too wide to be widened.
bool widen_switches(Function& function) {
  bool all_fit = true;
  for (BasicBlock& block : function) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (!choice) continue;
    unsigned width = choice->getCondition()->getType()->getIntegerBitWidth();
    all_fit &= width <= 64;
    if (width > 64 || (width > 1 && !is_odd_integer(choice->getCondition()->getType()))) continue;
    Builder builder(choice);
    IntegerType* type = builder.getIntNTy(width <= 32 ? 32 : 64);
    choice->setCondition(builder.CreateZExt(choice->getCondition(), type));
    for (auto& alternative : choice->cases())
      alternative.setValue(ConstantInt::get(type, alternative.getCaseValue()->getZExtValue()));
  }
  return all_fit;
}

// A driver finds again that a default cannot be reached, and PoCL 3 then takes the later barriers for conditional ones.
void make_last_cases_defaults(Function& function) {
  for (BasicBlock& block : function) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (!choice || choice->getNumCases() == 0 || !isa<UnreachableInst>(choice->getDefaultDest()->getFirstNonPHIOrDbg()))
      continue;
    BasicBlock* last = std::prev(choice->case_end())->getCaseSuccessor();
    choice->getDefaultDest()->removePredecessor(&block);
    choice->setDefaultDest(last);
    choice->removeCase(std::prev(choice->case_end()));
    for (auto alternative = choice->case_begin(); alternative != choice->case_end();) {
      if (alternative->getCaseSuccessor() != last) {
        ++alternative;
        continue;
      }
      last->removePredecessor(&block, /*KeepOneInputPHIs=*/true);
      alternative = choice->removeCase(alternative);
    }
  }
  EliminateUnreachableBlocks(function);
}

}  // namespace

void normalize_branches(Function& function, PassRunner& passes) {
  make_last_cases_defaults(function);
  if (!widen_switches(function)) passes.run(function, "lower-switch");
  if (is_irreducible(function)) passes.run(function, "lower-switch,fix-irreducible");
}

}  // namespace lambent::compiler::opencl
