#include "updates/combining/structured_builder.hpp"

#include "captures/parameters.hpp"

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

Kernel with_more_parameters(const Kernel& kernel, ArrayRef<std::string> arrays, ArrayRef<std::string> values) {
  Kernel copy = kernel.clone();
  Interface& interface = copy.interface;
  LLVMContext& context = copy.module->getContext();
  std::size_t arrays_end = interface.arrays.size(), values_end = arrays_end + interface.values.size();
  SmallVector<Type*> types(copy.item->getFunctionType()->params());
  types.insert(types.begin() + values_end, values.size(), Type::getInt64Ty(context));
  types.insert(types.begin() + arrays_end, arrays.size(), PointerType::getUnqual(context));

  Function* old = change_signature(copy, types);
  for (Argument& from : old->args()) {
    unsigned number = from.getArgNo();
    Argument* to = copy.item->getArg(number + (number >= arrays_end ? arrays.size() : 0) +
                                     (number >= values_end ? values.size() : 0));
    AttrBuilder attributes(context, old->getAttributes().getParamAttrs(number));
    to->addAttrs(attributes);
    to->takeName(&from);
    from.replaceAllUsesWith(to);
  }
  old->eraseFromParent();
  for (const std::string& name : arrays) {
    copy.item->getArg(interface.arrays.size())->setName(name);
    ArrayParameter& array = interface.arrays.emplace_back();
    array.name = name;
    array.read = array.written = true;
  }
  for (const std::string& name : values) {
    copy.item->getArg(interface.arrays.size() + interface.values.size())->setName(name);
    interface.values.push_back({.name = name, .type = "", .size = 8});
  }
  return copy;
}

}  // namespace lambent::compiler
