#include "ir/item_copy.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {

using namespace llvm;

Function& copy_item(Function& item, ArrayRef<Type*> further, ValueToValueMapTy& copies, Type* result) {
  SmallVector<Type*> types(item.getFunctionType()->params());
  append_range(types, further);
  Function* copy = Function::Create(FunctionType::get(result ? result : item.getReturnType(), types, false),
                                    Function::InternalLinkage, "item_copy", item.getParent());
  for (auto [from, to] : zip_first(item.args(), copy->args())) copies[&from] = &to;
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  return *copy;
}

Function& copy_item(Function& item, std::size_t pointers, ValueToValueMapTy& copies) {
  return copy_item(item, SmallVector<Type*>(pointers, PointerType::getUnqual(item.getContext())), copies);
}

Value* Recomputation::operator()(Value* original) {
  if (!isa<Instruction, Argument>(original)) return original;
  if (Value* known = copies_.lookup(original)) return known;
  Value* result = source_(original, *this);
  if (!result) {
    Instruction* copy = cast<Instruction>(original)->clone();
    for (Use& operand : copy->operands()) operand = (*this)(operand);
    result = builder_->Insert(copy, original->getName());
  }
  return copies_[original] = result;
}

}  // namespace lambent::compiler
