#include "backends/ptx/early_loads.hpp"

#include "ir/item_copy.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::ptx {

using namespace llvm;

Foreseeable::Foreseeable(Function& item) {
  auto is_known = [&](const Value* operand) { return isa<BasicBlock>(operand) || has_value(operand); };
  for (BasicBlock* block : ReversePostOrderTraversal(&item)) {
    if (!all_of(predecessors(block), [&](BasicBlock* earlier) { return has_value(earlier->getTerminator()); }))
      continue;
    known_.insert(block);
    for (Instruction& instruction : *block)
      if (!isa<AllocaInst, FreezeInst, UnreachableInst>(instruction) && !instruction.mayReadOrWriteMemory() &&
          !instruction.mayHaveSideEffects() && all_of(instruction.operand_values(), is_known))
        known_.insert(&instruction);
  }
}

bool Foreseeable::has_value(const Value* value) const { return !isa<Instruction>(value) || known_.contains(value); }

Function* make_early_loader(Function& item, ArrayRef<LoadInst*> loads) {
  ValueToValueMapTy copies;
  Function* loader = &copy_item(item, loads.size(), copies);
  Foreseeable foreseeable(*loader);
  SmallVector<Instruction*> unknown;
  for (Instruction& instruction : instructions(*loader))
    if (!foreseeable.has_value(&instruction)) unknown.push_back(&instruction);

  for (auto [number, original] : enumerate(loads)) {
    auto* load = cast<LoadInst>(copies[original]);
    IRBuilder<> builder(load);
    builder.CreateStore(builder.Insert(load->clone()), loader->getArg(item.arg_size() + number));
  }
  SmallVector<BasicBlock*> cut;
  for (Instruction* instruction : unknown) {
    if (instruction->isTerminator()) {
      cut.push_back(instruction->getParent());
      continue;
    }
    instruction->replaceAllUsesWith(PoisonValue::get(instruction->getType()));
    instruction->eraseFromParent();
  }
  for (BasicBlock* block : cut) {
    for (BasicBlock* next : successors(block)) next->removePredecessor(block, /*KeepOneInputPHIs=*/true);
    ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(item.getContext()));
  }
  return loader;
}

}  // namespace lambent::compiler::ptx
