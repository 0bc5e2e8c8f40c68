#include "backends/opencl/lower/stored_pointers.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

void widen_indices(Builder& builder, GetElementPtrInst& address) {
  auto level = gep_type_begin(address);
  for (Use& index : address.indices())
    if (!(level++).isStruct()) index.set(builder.CreateSExtOrTrunc(index, builder.getInt64Ty()));
}

Value* rewrite(Builder& builder, Instruction& instruction) {
  Type* integer = builder.getInt64Ty();
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) widen_indices(builder, *address);
  if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->getType()->isPointerTy())
    return builder.CreateIntToPtr(load_part(builder, *load, integer, 0), load->getType());
  if (auto* store = dyn_cast<StoreInst>(&instruction); store && store->getValueOperand()->getType()->isPointerTy())
    return store_part(builder, *store, builder.CreatePtrToInt(store->getValueOperand(), integer), 0);
  if (auto* swap = dyn_cast<AtomicRMWInst>(&instruction); swap && swap->getType()->isPointerTy()) {
    Value* old = builder.CreateAtomicRMW(swap->getOperation(), swap->getPointerOperand(),
                                         builder.CreatePtrToInt(swap->getValOperand(), integer), swap->getAlign(),
                                         swap->getOrdering());
    return builder.CreateIntToPtr(old, swap->getType());
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
      swap && swap->getNewValOperand()->getType()->isPointerTy()) {
    Value* expected = builder.CreatePtrToInt(swap->getCompareOperand(), integer);
    Value* outcome = builder.CreateAtomicCmpXchg(
        swap->getPointerOperand(), expected, builder.CreatePtrToInt(swap->getNewValOperand(), integer),
        swap->getAlign(), swap->getSuccessOrdering(), swap->getFailureOrdering());
    Value* old = builder.CreateIntToPtr(builder.CreateExtractValue(outcome, 0), builder.getPtrTy());
    return make_pair(builder, swap->getType(), old, builder.CreateExtractValue(outcome, 1));
  }
  return nullptr;
}

}  // namespace

void store_pointers_as_integers(Function& function) { replace_each(function, rewrite); }

}  // namespace lambent::compiler::opencl
