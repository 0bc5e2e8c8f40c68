#include "backends/cpu/vector/private_arrays.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

using Pointers = SmallSetVector<Value*, 16>;

Pointers pointers_into(Value& variable) {
  Pointers pointers;
  pointers.insert(&variable);
  for (unsigned next = 0; next < pointers.size(); ++next)
    for (User* user : pointers[next]->users())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) pointers.insert(user);
  return pointers;
}

// The smallest size of a load or store, provided that nothing else can tell where the elements lie. Larger ones must be
// of integers, as the pieces of a copy are.
std::optional<std::uint64_t> element_size(const Pointers& pointers, Align alignment) {
  std::optional<std::uint64_t> size;
  std::uint64_t widest_whole = 0;
  for (Value* pointer : pointers)
    for (Use& use : pointer->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (user->isLifetimeStartOrEnd() || isa<GetElementPtrInst>(user)) continue;
      if (user->isAtomic() || user->isVolatile()) return std::nullopt;
      if (isa<PHINode, SelectInst, ICmpInst>(user)) {
        if (any_of(user->operands(),
                   [&](Value* other) { return other->getType()->isPointerTy() && !pointers.contains(other); }))
          return std::nullopt;
      } else if (isa<MemSetInst, MemCpyInst>(user)) {
        auto* block = cast<MemIntrinsic>(user);
        auto* length = dyn_cast<ConstantInt>(block->getLength());
        if (!length) return std::nullopt;
        alignment = std::min(
            alignment, commonAlignment(block->getParamAlign(use.getOperandNo()).valueOrOne(), length->getZExtValue()));
      } else if (isa<LoadInst>(user) ||
                 (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        Type* type = getLoadStoreType(user);
        std::uint64_t bytes = user->getDataLayout().getTypeStoreSize(type);
        if (!isPowerOf2_64(bytes)) return std::nullopt;
        size = std::min(size.value_or(bytes), bytes);
        if (!type->isIntegerTy(8 * bytes)) widest_whole = std::max(widest_whole, bytes);
        alignment = std::min(alignment, getLoadStoreAlignment(user));
      } else {
        return std::nullopt;
      }
    }
  return size && widest_whole <= *size && *size <= alignment.value() ? size : std::nullopt;
}

void split_into_elements(Instruction& access, std::uint64_t size) {
  IRBuilder<> builder(&access);
  Type *whole = getLoadStoreType(&access), *element = builder.getIntNTy(8 * size);
  Value* loaded = ConstantInt::get(whole, 0);
  for (std::uint64_t offset = 0; 8 * offset < whole->getIntegerBitWidth(); offset += size) {
    Value* address = builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(offset));
    if (isa<StoreInst>(access)) {
      builder.CreateStore(builder.CreateTrunc(builder.CreateLShr(access.getOperand(0), 8 * offset), element), address);
    } else {
      Value* piece = builder.CreateZExt(builder.CreateFreeze(builder.CreateLoad(element, address)), whole);
      loaded = builder.CreateOr(builder.CreateShl(piece, 8 * offset), loaded);
    }
  }
  if (isa<LoadInst>(access)) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

void expand_to_loop(MemIntrinsic& block, std::uint64_t size) {
  std::uint64_t count = cast<ConstantInt>(block.getLength())->getZExtValue() / size;
  if (count != 0) {
    auto [body, index] = insert_counting_loop(ConstantInt::get(Type::getInt64Ty(block.getContext()), count), &block);
    IRBuilder<> builder(body);
    Type* element = builder.getIntNTy(8 * size);
    Value* value = nullptr;
    if (auto* copy = dyn_cast<MemCpyInst>(&block))
      value = builder.CreateAlignedLoad(element, builder.CreateGEP(element, copy->getRawSource(), index),
                                        commonAlignment(copy->getSourceAlign().valueOrOne(), size));
    else
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(block).getValue(), element),
                                builder.getInt(APInt::getSplat(8 * size, APInt(8, 1))));
    builder.CreateAlignedStore(value, builder.CreateGEP(element, block.getRawDest(), index),
                               commonAlignment(block.getDestAlign().valueOrOne(), size));
  }
  block.eraseFromParent();
}

}  // namespace

std::optional<std::uint64_t> interleave_copies(Value& variable, Align alignment, Value& copies) {
  Pointers pointers = pointers_into(variable);
  std::optional<std::uint64_t> size = element_size(pointers, alignment);
  if (!size) return std::nullopt;
  SmallSetVector<MemIntrinsic*, 4> blocks;
  for (Value* pointer : pointers)
    for (User* user : pointer->users())
      if (auto* block = dyn_cast<MemIntrinsic>(user)) blocks.insert(block);
  for (MemIntrinsic* block : blocks) expand_to_loop(*block, *size);
  for (Value* pointer : pointers)
    for (User* user : to_vector(pointer->users()))
      if (auto* access = cast<Instruction>(user);
          isa<LoadInst, StoreInst>(access) &&
          access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)) > *size)
        split_into_elements(*access, *size);

  for (Value* pointer : pointers_into(variable)) {
    for (User* user : pointer->users()) {
      if (auto* load = dyn_cast<LoadInst>(user)) load->setAlignment(Align(*size));
      if (auto* store = dyn_cast<StoreInst>(user)) store->setAlignment(Align(*size));
    }
    auto* address = dyn_cast<GetElementPtrInst>(pointer);
    if (!address) continue;
    IRBuilder<> builder(address);
    Value* offset = builder.CreateMul(emitGEPOffset(&builder, address->getDataLayout(), address), &copies);
    address->replaceAllUsesWith(builder.CreatePtrAdd(address->getPointerOperand(), offset, address->getName()));
    address->eraseFromParent();
  }
  return size;
}

std::uint64_t lay_out_private_arrays(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  if (variables.empty()) return 0;
  // A copy into a loop splits its block, and the variables must stay in the first.
  for (AllocaInst* variable : variables)
    if (Instruction* first = &function.getEntryBlock().front(); variable != first) variable->moveBefore(first);
  IRBuilder<> builder(&function.getEntryBlock().front());
  Value* lanes = emit_vscale(builder);

  std::uint64_t total = 0;
  for (AllocaInst* variable : variables) {
    std::uint64_t bytes = alignTo(std::max<std::uint64_t>(*variable->getAllocationSize(function.getDataLayout()), 1),
                                  variable->getAlign());
    std::uint64_t element = interleave_copies(*variable, variable->getAlign(), *lanes).value_or(bytes);
    variable->setAllocatedType(ArrayType::get(builder.getInt8Ty(), element));
    variable->setOperand(0, builder.getInt64(bytes / element));
    total += bytes;
  }
  return total;
}

}  // namespace lambent::compiler::cpu
