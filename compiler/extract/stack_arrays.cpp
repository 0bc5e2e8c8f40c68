#include "extract/stack_arrays.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool is_call_of(const Instruction& instruction, Intrinsic::ID id) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == id;
}

bool restores_stack(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& each) { return is_call_of(each, Intrinsic::stackrestore); });
}

}  // namespace

bool fix_stack_arrays(Function& entry) {
  SmallVector<AllocaInst*> fixed;
  for (auto cycle = scc_begin(&entry); !cycle.isAtEnd(); ++cycle) {
    // Otherwise each round of the loop keeps an array of its own.
    if (cycle.hasCycle() && none_of(*cycle, restores_stack)) continue;
    for (BasicBlock* block : *cycle)
      for (Instruction& instruction : *block)
        if (auto* array = dyn_cast<AllocaInst>(&instruction);
            array && !array->isStaticAlloca() && isa<ConstantInt>(array->getArraySize()))
          fixed.push_back(array);
  }
  for (AllocaInst* array : fixed) array->moveBefore(&entry.getEntryBlock().front());

  // Any array that is left is reported, so the stack pointer never moves.
  bool changed = !fixed.empty();
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (!is_call_of(instruction, Intrinsic::stacksave) && !is_call_of(instruction, Intrinsic::stackrestore)) continue;
    if (!instruction.use_empty()) instruction.replaceAllUsesWith(PoisonValue::get(instruction.getType()));
    instruction.eraseFromParent();
    changed = true;
  }
  return changed;
}

}  // namespace lambent::compiler
