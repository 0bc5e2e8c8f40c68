#pragma once

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::ptx {

// A copy of the item with so many more pointer parameters.
inline llvm::Function* copy_item(llvm::Function& item, std::size_t pointers, llvm::ValueToValueMapTy& copies) {
  using namespace llvm;
  SmallVector<Type*> types(item.getFunctionType()->params());
  types.append(pointers, PointerType::getUnqual(item.getContext()));
  Function* copy = Function::Create(FunctionType::get(item.getReturnType(), types, false), Function::InternalLinkage,
                                    "item_copy", item.getParent());
  for (auto [from, to] : zip_first(item.args(), copy->args())) copies[&from] = &to;
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  return copy;
}

}  // namespace lambent::compiler::ptx
