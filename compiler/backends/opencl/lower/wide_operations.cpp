#include "backends/opencl/lower/wide_operations.hpp"

#include "backends/opencl/lower/builtins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

bool is_wide(const Value& value) {
  return value.getType()->isIntegerTy() && value.getType()->getIntegerBitWidth() > 64;
}

// Converts the leading 64 bits. The lowest records whether any below it were set, so the one rounding is right.
Value* to_real(Builder& builder, Value* x, Type* type, bool is_signed) {
  Type* wide = x->getType();
  Value* magnitude = is_signed ? builder.CreateBinaryIntrinsic(Intrinsic::abs, x, builder.getFalse()) : x;
  Value* zeros = builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude, builder.getFalse()),
                                     builder.getInt32Ty());
  Value* excess =
      builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.getInt32(wide->getIntegerBitWidth() - 64), zeros);
  Value* shift = builder.CreateZExt(excess, wide);
  Value* leading = builder.CreateLShr(magnitude, shift);
  Value* inexact =
      builder.CreateZExt(builder.CreateICmpNE(builder.CreateShl(leading, shift), magnitude), builder.getInt64Ty());
  Value* word = builder.CreateOr(builder.CreateTrunc(leading, builder.getInt64Ty()), inexact);
  Value* result = builder.CreateLdexp(builder.CreateUIToFP(word, type), excess);
  if (!is_signed) return result;
  Value* negated = builder.CreateFNeg(result);
  return builder.CreateSelect(builder.CreateIsNeg(x), negated, result);
}

// Scales the number until it fits a signed word, which loses none of its digits, and shifts the word back.
Value* to_integer(Builder& builder, Value* x, Type* type) {
  Value* limit = builder.getInt32(62);
  Value* exponent = call_builtin(builder, {"ilogb"}, builder.getInt32Ty(), x);
  Value* excess = builder.CreateSub(builder.CreateBinaryIntrinsic(Intrinsic::smax, exponent, limit), limit);
  Value* word = builder.CreateFPToSI(builder.CreateLdexp(x, builder.CreateNeg(excess)), builder.getInt64Ty());
  Value* extended = builder.CreateSExt(word, type);
  return builder.CreateShl(extended, builder.CreateZExt(excess, type));
}

Value* expand_conversion(Builder& builder, Instruction& instruction) {
  if (isa<SIToFPInst, UIToFPInst>(instruction) && is_wide(*instruction.getOperand(0)))
    return to_real(builder, instruction.getOperand(0), instruction.getType(), isa<SIToFPInst>(instruction));
  if (isa<FPToSIInst, FPToUIInst>(instruction) && is_wide(instruction))
    return to_integer(builder, instruction.getOperand(0), instruction.getType());
  return nullptr;
}

}  // namespace

void expand_wide_operations(Function& function) {
  replace_each(function, expand_conversion);
  SmallVector<BinaryOperator*> divisions;
  for (Instruction& instruction : instructions(function))
    if (instruction.isIntDivRem() && is_wide(instruction)) divisions.push_back(cast<BinaryOperator>(&instruction));
  for (BinaryOperator* division : divisions) {
    if (division->getOpcode() == Instruction::UDiv || division->getOpcode() == Instruction::SDiv)
      expandDivision(division);
    else
      expandRemainder(division);
  }
}

}  // namespace lambent::compiler::opencl
