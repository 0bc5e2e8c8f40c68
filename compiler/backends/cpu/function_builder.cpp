#include "backends/cpu/function_builder.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

Function& declare(Module& module) {
  Type* pointer = PointerType::getUnqual(module.getContext());
  Function* function =
      Function::Create(FunctionType::get(Type::getVoidTy(module.getContext()), SmallVector<Type*>(4, pointer), false),
                       Function::ExternalLinkage, "loops", module);
  function->setDoesNotThrow();
  function->setUWTableKind(UWTableKind::Default);
  return *function;
}

}  // namespace

FunctionBuilder::FunctionBuilder(const Kernel& kernel)
    : IRBuilder<>(kernel.module->getContext()), kernel_(kernel), function_(declare(*kernel.module)) {
  SetInsertPoint(add_block("start"));
  cache_bytes_per_item_ = read(group, offsetof(detail::cpu_group, cache_bytes_per_item) / 8, getInt64Ty());
}

Value* FunctionBuilder::read(Parameter parameter, unsigned position, Type* type) {
  return CreateLoad(type, CreateConstInBoundsGEP1_64(getInt64Ty(), function_.getArg(parameter), position));
}

SmallVector<Value*> FunctionBuilder::read_slots() {
  SmallVector<Value*> values;
  for (unsigned number = 0; number < kernel_.interface.parameter_count(); ++number)
    values.push_back(read(slots, number, kernel_.item->getArg(number)->getType()));
  return values;
}

void FunctionBuilder::emit_loops(ArrayRef<Bounds> bounds, Body body, MDNode* hints) {
  SmallVector<Value*, 3> indices;
  for (const Bounds& each : bounds) {
    BasicBlock* before = GetInsertBlock();
    SetInsertPoint(CreateBr(add_block("items"))->getSuccessor(0));
    PHINode* index = CreatePHI(each.first->getType(), 2, "index");
    index->addIncoming(each.first, before);
    indices.push_back(index);
  }
  body(indices);
  for (auto [value, each] : reverse(zip(indices, bounds))) {
    auto* index = cast<PHINode>(value);
    index->addIncoming(CreateAdd(index, ConstantInt::get(index->getType(), 1), "next", /*HasNUW=*/true, each.is_signed),
                       GetInsertBlock());
    BasicBlock* after = add_block("done");
    CreateCondBr(CreateICmpEQ(index, each.last), after, index->getParent())
        ->setMetadata(LLVMContext::MD_loop, std::exchange(hints, nullptr));
    SetInsertPoint(after);
  }
}

void FunctionBuilder::emit_steps(Value* first, Value* end, Value* step, function_ref<void(Value*)> body) {
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = add_block("steps");
  BasicBlock* after = add_block("steps_done");
  CreateCondBr(CreateICmpULT(first, end), loop, after);
  SetInsertPoint(loop);
  PHINode* position = CreatePHI(first->getType(), 2, "position");
  body(position);
  Value* next = CreateNUWAdd(position, step);
  position->addIncoming(first, before);
  position->addIncoming(next, GetInsertBlock());
  CreateCondBr(CreateICmpULT(next, end), loop, after);
  SetInsertPoint(after);
}

void FunctionBuilder::emit_pieces(Value* length, Value* most, function_ref<void(Value*, Value*)> body) {
  emit_steps(getInt64(0), length, most, [&](Value* first) {
    body(first, CreateBinaryIntrinsic(Intrinsic::umin, CreateSub(length, first), most));
  });
}

void FunctionBuilder::emit_if(Value* condition, function_ref<void()> then, function_ref<void()> otherwise) {
  BranchInst* branch = CreateCondBr(condition, add_block("then"), add_block("otherwise"));
  BasicBlock* after = add_block("either");
  for (auto [side, body] : enumerate(std::array{then, otherwise})) {
    SetInsertPoint(branch->getSuccessor(side));
    body();
    CreateBr(after);
  }
  SetInsertPoint(after);
}

Value* FunctionBuilder::emit_length(Bounds bounds) {
  return CreateAdd(CreateZExt(CreateSub(bounds.last, bounds.first), getInt64Ty()), getInt64(1), "length");
}

Value* FunctionBuilder::emit_index(Bounds bounds, Value* position) {
  return CreateAdd(bounds.first, CreateTrunc(position, bounds.first->getType()), "index", /*HasNUW=*/true,
                   bounds.is_signed);
}

void FunctionBuilder::emit_box(function_ref<void(ArrayRef<Bounds>)> body) {
  SmallVector<Bounds, 3> bounds;
  Value* is_empty = getFalse();
  for (unsigned dimension = 0; dimension < kernel_.interface.dimensions; ++dimension) {
    Argument* index = kernel_.index(dimension);
    Value* first = read(begin, dimension, getInt64Ty());
    Value* past = read(end, dimension, getInt64Ty());
    is_empty = CreateOr(CreateICmpSGE(first, past), is_empty);
    bounds.push_back({CreateTrunc(first, index->getType()), CreateTrunc(CreateSub(past, getInt64(1)), index->getType()),
                      index->getRange().has_value()});
  }
  BasicBlock* exit = add_block("exit");
  SetInsertPoint(CreateCondBr(is_empty, exit, add_block("box"))->getSuccessor(1));
  body(bounds);
  CreateBr(exit);
  SetInsertPoint(exit);
  CreateRetVoid();
}

void FunctionBuilder::inline_calls() {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function_))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && !call->getCalledFunction()->isDeclaration())
      calls.push_back(call);
  for (CallInst* call : calls) {
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }
}

}  // namespace lambent::compiler::cpu
