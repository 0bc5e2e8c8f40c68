#include "ir/structured_builder.hpp"

#include "ir/target.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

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

// The counter is no phi, since inlining would reason from one that is not yet complete.
void StructuredBuilder::repeat(Value* count, unsigned unrolled, function_ref<void(Value*)> body) {
  Instruction* next = &*GetInsertPoint();
  AllocaInst* counter = variable(ConstantInt::get(count->getType(), 0), "number");
  BasicBlock* header = GetInsertBlock()->splitBasicBlock(next, "repeat");
  BasicBlock* after = header->splitBasicBlock(next, "repeated");
  Instruction* end = header->getTerminator();
  SetInsertPoint(end);
  Value* number = get(counter);
  body(number);
  Value* following = CreateAdd(number, ConstantInt::get(count->getType(), 1), "", true, true);
  set(counter, following);
  CreateCondBr(CreateICmpNE(following, count), header, after)
      ->setMetadata(
          LLVMContext::MD_loop,
          make_loop_hints(Context, {{"llvm.loop.unroll.count", ConstantAsMetadata::get(getInt32(unrolled))}}));
  end->eraseFromParent();
  SetInsertPoint(next);
}

void StructuredBuilder::repeat_in_copies(Value* count, unsigned copies, function_ref<void(Value*)> body) {
  Instruction* next = &*GetInsertPoint();
  AllocaInst* counter = variable(ConstantInt::get(count->getType(), 0), "number");
  BasicBlock* header = GetInsertBlock()->splitBasicBlock(next, "repeat");
  BasicBlock* after = header->splitBasicBlock(next, "repeated");
  SetInsertPoint(header->getTerminator());
  Value *first = get(counter), *left = CreateSub(count, first, "left", true, true);
  for (unsigned copy = 1; copy <= copies; ++copy) {
    body(CreateAdd(first, ConstantInt::get(count->getType(), copy - 1), "", true, true));
    Value* done = ConstantInt::get(count->getType(), copy);
    if (copy == copies) set(counter, CreateAdd(first, done, "", true, true));
    Instruction* end = &*GetInsertPoint();
    BasicBlock* further = copy == copies ? header : BasicBlock::Create(Context, "repeat", after->getParent(), after);
    BranchInst* branch = CreateCondBr(CreateICmpUGT(left, done), further, after);
    end->eraseFromParent();
    if (copy < copies)
      SetInsertPoint(BranchInst::Create(after, further));
    else
      branch->setMetadata(LLVMContext::MD_loop, make_loop_hints(Context, {{"llvm.loop.unroll.disable"}}));
  }
  SetInsertPoint(next);
}

Value* StructuredBuilder::run_inline(Function& function, ArrayRef<Value*> arguments) {
  Instruction* next = &*GetInsertPoint();
  CallInst* call = CreateCall(&function, arguments);
  AllocaInst* result = call->getType()->isVoidTy() ? nullptr : variable(call, "result");
  InlineFunctionInfo info;
  InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  SetInsertPoint(next);
  return result ? get(result) : nullptr;
}

}  // namespace lambent::compiler
