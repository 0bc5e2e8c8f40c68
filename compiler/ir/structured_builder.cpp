#include "ir/structured_builder.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {

using namespace llvm;

AllocaInst* StructuredBuilder::variable(Type* type, const Twine& name) {
  return IRBuilder<>(&GetInsertBlock()->getParent()->getEntryBlock().front()).CreateAlloca(type, nullptr, name);
}

AllocaInst* StructuredBuilder::variable(Value* first, const Twine& name) {
  AllocaInst* slot = variable(first->getType(), name);
  set(slot, first);
  return slot;
}

void StructuredBuilder::when(Value* condition, Body then, Body otherwise, MDNode* weights) {
  Instruction* next = &*GetInsertPoint();
  Instruction* if_true = nullptr;
  Instruction* if_false = nullptr;
  SplitBlockAndInsertIfThenElse(condition, next, &if_true, &if_false, weights);
  SetInsertPoint(if_true);
  then();
  SetInsertPoint(if_false);
  if (otherwise) otherwise();
  SetInsertPoint(next);
}

BranchInst* StructuredBuilder::repeat_while(function_ref<Value*()> condition, Body body) {
  Instruction* next = &*GetInsertPoint();
  BasicBlock* header = GetInsertBlock()->splitBasicBlock(next, "repeat");
  SetInsertPoint(next);
  auto* back_edge = cast<BranchInst>(SplitBlockAndInsertIfThen(condition(), next, /*Unreachable=*/false));
  back_edge->setSuccessor(0, header);
  SetInsertPoint(back_edge);
  body();
  SetInsertPoint(next);
  return back_edge;
}

BranchInst* StructuredBuilder::for_each(Value* first, Value* end, Value* step, function_ref<void(Value*)> body) {
  AllocaInst* position = variable(first, "position");
  return repeat_while([&] { return CreateICmpSLT(get(position), end); },
                      [&] {
                        body(get(position));
                        set(position, CreateNSWAdd(get(position), step));
                      });
}

}  // namespace lambent::compiler
