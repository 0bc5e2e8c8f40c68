#include "optimize/scalarize.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

bool has_vector(Type* type) { return type->isVectorTy() || any_of(type->subtypes(), has_vector); }

bool split_block_operation(MemIntrinsic& block, std::uint64_t max_pieces) {
  auto* length = dyn_cast<ConstantInt>(block.getLength());
  auto* copy = dyn_cast<MemTransferInst>(&block);
  Align to = block.getDestAlign().valueOrOne();
  Align from = copy ? copy->getSourceAlign().valueOrOne() : to;
  if (!length || block.isVolatile()) return false;
  std::uint64_t piece = MinAlign(std::min({to, from, Align(8)}).value(), length->getZExtValue());
  if (length->getZExtValue() > piece * max_pieces) return false;

  IRBuilder<> builder(&block);
  Type* type = builder.getIntNTy(8 * piece);
  auto at = [&](Value* base, std::uint64_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
  };
  // All the loads come first, since the two sides may overlap.
  SmallVector<Value*> values;
  for (std::uint64_t offset = 0; offset < length->getZExtValue(); offset += piece)
    values.push_back(
        copy ? builder.CreateAlignedLoad(type, at(copy->getRawSource(), offset), commonAlignment(from, offset))
             : builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(block).getValue(), type),
                                 builder.getInt(APInt::getSplat(8 * piece, APInt(8, 1)))));
  for (auto [index, value] : enumerate(values))
    builder.CreateAlignedStore(value, at(block.getRawDest(), index * piece), commonAlignment(to, index * piece));
  block.eraseFromParent();
  return true;
}

// The scalarizer leaves a cast between a vector and a scalar, or between vectors of odd proportions.
void expand_bit_cast(BitCastInst& cast) {
  IRBuilder<> builder(&cast);
  Value* source = cast.getOperand(0);
  auto* from = dyn_cast<FixedVectorType>(source->getType());
  auto* to = dyn_cast<FixedVectorType>(cast.getType());
  if (from && to && from->getNumElements() == to->getNumElements()) return;
  unsigned from_bits = source->getType()->getScalarSizeInBits();
  unsigned to_bits = cast.getType()->getScalarSizeInBits();
  auto lane = [&](unsigned index) {
    return builder.CreateBitCast(from ? builder.CreateExtractElement(source, index) : source,
                                 builder.getIntNTy(from_bits));
  };

  Value* result = PoisonValue::get(cast.getType());
  for (unsigned index = 0; index < (to ? to->getNumElements() : 1); ++index) {
    Value* bits = builder.getIntN(to_bits, 0);
    for (unsigned done = 0; done < to_bits;) {
      unsigned position = index * to_bits + done;
      Value* part = builder.CreateLShr(builder.CreateFreeze(lane(position / from_bits)), position % from_bits);
      bits = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(part, bits->getType()), done), bits);
      done += from_bits - position % from_bits;
    }
    bits = builder.CreateBitCast(bits, cast.getType()->getScalarType());
    result = to ? builder.CreateInsertElement(result, bits, index) : bits;
  }
  cast.replaceAllUsesWith(result);
  cast.eraseFromParent();
}

void expand_freeze(FreezeInst& freeze) {
  IRBuilder<> builder(&freeze);
  Value* result = PoisonValue::get(freeze.getType());
  for (unsigned index = 0; index < cast<FixedVectorType>(freeze.getType())->getNumElements(); ++index)
    result = builder.CreateInsertElement(
        result, builder.CreateFreeze(builder.CreateExtractElement(freeze.getOperand(0), index)), index);
  freeze.replaceAllUsesWith(result);
  freeze.eraseFromParent();
}

}  // namespace

void scalarize(Function& function, PassRunner& passes, unsigned max_pieces) {
  auto all = [&] { return to_vector(make_pointer_range(instructions(function))); };
  bool changed = false;
  for (Instruction* instruction : all()) {
    if (auto* block = dyn_cast<MemIntrinsic>(instruction)) {
      changed |= split_block_operation(*block, max_pieces);
    } else if (auto* phi = dyn_cast<PHINode>(instruction); phi && phi->getType()->isAggregateType()) {
      DemotePHIToStack(phi);  // SROA splits it from there
      changed = true;
    }
  }
  if (changed) passes.run(function, "sroa<modify-cfg>,instsimplify");

  bool has_vectors = false;
  for (Instruction* instruction : all()) {
    if (auto* slot = dyn_cast<AllocaInst>(instruction); slot && has_vector(slot->getAllocatedType()))
      slot->setAllocatedType(ArrayType::get(Type::getInt8Ty(function.getContext()),
                                            function.getDataLayout().getTypeAllocSize(slot->getAllocatedType())));
    if (!instruction->getType()->isVectorTy() &&
        none_of(instruction->operands(), [](Value* operand) { return operand->getType()->isVectorTy(); }))
      continue;
    has_vectors = true;
    if (auto* cast = dyn_cast<BitCastInst>(instruction))
      expand_bit_cast(*cast);
    else if (auto* freeze = dyn_cast<FreezeInst>(instruction))
      expand_freeze(*freeze);
  }
  if (has_vectors) passes.run(function, "scalarize-all,instsimplify,adce");
}

}  // namespace lambent::compiler
