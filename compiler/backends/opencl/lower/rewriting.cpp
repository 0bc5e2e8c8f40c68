#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::opencl {

using namespace llvm;

bool is_odd_integer(const Type* type) {
  return type->isIntegerTy() && !is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
}

bool replace_each(Function& function, function_ref<Value*(Builder&, Instruction&)> rewrite) {
  bool changed = false;
  Builder builder(function.getContext());
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    builder.SetInsertPoint(instruction);
    Value* replacement = rewrite(builder, *instruction);
    if (!replacement) continue;
    if (!instruction->getType()->isVoidTy()) {
      if (isa<Instruction>(replacement) && !replacement->hasName()) replacement->takeName(instruction);
      instruction->replaceAllUsesWith(replacement);
    }
    instruction->eraseFromParent();
    changed = true;
  }
  return changed;
}

Use* address_of(Instruction& instruction) {
  if (isa<StoreInst>(instruction)) return &instruction.getOperandUse(StoreInst::getPointerOperandIndex());
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? &instruction.getOperandUse(0) : nullptr;
}

Value* load_part(Builder& builder, LoadInst& original, Type* type, std::uint64_t offset) {
  LoadInst* load = builder.CreateAlignedLoad(type, offset_by(builder, original.getPointerOperand(), offset),
                                             commonAlignment(original.getAlign(), offset), original.isVolatile());
  load->setAtomic(original.getOrdering());
  load->copyMetadata(original, LLVMContext::MD_tbaa);
  return load;
}

Value* store_part(Builder& builder, StoreInst& original, Value* part, std::uint64_t offset) {
  StoreInst* store = builder.CreateAlignedStore(part, offset_by(builder, original.getPointerOperand(), offset),
                                                commonAlignment(original.getAlign(), offset), original.isVolatile());
  store->setAtomic(original.getOrdering());
  store->copyMetadata(original, LLVMContext::MD_tbaa);
  return store;
}

Value* offset_by(Builder& builder, Value* pointer, std::uint64_t bytes) {
  return bytes == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(bytes));
}

Value* make_pair(Builder& builder, Type* type, Value* first, Value* second) {
  return builder.CreateInsertValue(builder.CreateInsertValue(Constant::getNullValue(type), first, 0), second, 1);
}

}  // namespace lambent::compiler::opencl
