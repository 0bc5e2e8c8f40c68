#include "backends/opencl/lower/float_intrinsics.hpp"

#include "backends/opencl/lower/builtins.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

Value* bits_of(Builder& builder, Value* real) {
  return builder.CreateBitCast(real, builder.getIntNTy(real->getType()->getPrimitiveSizeInBits()));
}

// Each class is a range of bit patterns. Testing those is right even on a device that flushes subnormal numbers.
Value* is_in_class(Builder& builder, Value* x, FPClassTest wanted) {
  const fltSemantics& format = x->getType()->getFltSemantics();
  APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  APInt sign = APInt::getSignMask(infinity.getBitWidth());
  const APInt starts[] = {APInt::getZero(sign.getBitWidth()),
                          APFloat::getSmallest(format).bitcastToAPInt(),
                          APFloat::getSmallestNormalized(format).bitcastToAPInt(),
                          infinity,
                          infinity + 1,
                          APFloat::getQNaN(format).bitcastToAPInt(),
                          sign};
  constexpr FPClassTest classes[] = {fcPosZero, fcPosSubnormal, fcPosNormal, fcPosInf, fcSNan, fcQNan};

  Value* result = builder.getFalse();
  auto add_ranges = [&](Value* bits, FPClassTest tested) {
    for (unsigned first = 0; first < std::size(classes); ++first) {
      unsigned end = first;
      while (end < std::size(classes) && (tested & classes[end])) ++end;
      if (end == first) continue;
      Value* distance = builder.CreateSub(bits, builder.getInt(starts[first]));
      result = builder.CreateOr(builder.CreateICmpULT(distance, builder.getInt(starts[end] - starts[first])), result);
      first = end;
    }
  };
  Value* bits = bits_of(builder, x);
  if (wanted == fneg(wanted)) {
    add_ranges(builder.CreateAnd(bits, ~sign), wanted);
  } else {
    add_ranges(bits, wanted);
    add_ranges(builder.CreateXor(bits, sign), fneg(wanted));
  }
  return result;
}

// Unlike fmin and fmax, these pass NaN on and put -0 below +0.
Value* extreme(Builder& builder, Value* x, Value* y, bool is_minimum) {
  Value* x_wins = builder.CreateFCmp(is_minimum ? FCmpInst::FCMP_OLT : FCmpInst::FCMP_OGT, x, y);
  Value* x_bits = bits_of(builder, x);
  Value* tie = builder.CreateBinOp(is_minimum ? Instruction::Or : Instruction::And, x_bits, bits_of(builder, y));
  tie = builder.CreateBitCast(tie, x->getType());
  Value* result = builder.CreateSelect(x_wins, x, y);
  result = builder.CreateSelect(builder.CreateFCmpOEQ(x, y), tie, result);
  return builder.CreateSelect(builder.CreateFCmpUNO(x, y), ConstantFP::getQNaN(x->getType()), result);
}

Value* saturated_conversion(Builder& builder, Value* x, Type* type, bool is_signed) {
  unsigned width = type->getIntegerBitWidth();
  APInt lowest = is_signed ? APInt::getSignedMinValue(width) : APInt::getZero(width);
  APInt highest = is_signed ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
  Value* result = builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, x, type);
  for (const auto& [limit, beyond] : {std::pair{lowest, FCmpInst::FCMP_OLT}, std::pair{highest, FCmpInst::FCMP_OGT}}) {
    APFloat bound(x->getType()->getFltSemantics());
    bound.convertFromAPInt(limit, is_signed, APFloat::rmTowardZero);
    result = builder.CreateSelect(builder.CreateFCmp(beyond, x, ConstantFP::get(x->getType(), bound)),
                                  builder.getInt(limit), result);
  }
  return builder.CreateSelect(builder.CreateFCmpUNO(x, x), Constant::getNullValue(type), result);
}

Value* fraction_and_exponent(Builder& builder, Value* x, Type* pair) {
  Value* is_ordinary = is_in_class(builder, x, fcNormal | fcSubnormal);
  Value* exponent = builder.CreateAdd(call_builtin(builder, {"ilogb"}, builder.getInt32Ty(), x), builder.getInt32(1));
  exponent = builder.CreateSelect(is_ordinary, exponent, builder.getInt32(0));
  Value* fraction = builder.CreateLdexp(x, builder.CreateNeg(exponent));
  return make_pair(builder, pair, fraction, builder.CreateSExtOrTrunc(exponent, pair->getStructElementType(1)));
}

Value* fuse(Builder& builder, Instruction& sum) {
  for (unsigned side : {0, 1}) {
    auto* product = dyn_cast<BinaryOperator>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() || !product->hasOneUse())
      continue;
    Value* factor = product->getOperand(0);
    Value* addend = sum.getOperand(1 - side);
    if (sum.getOpcode() == Instruction::FSub) {
      Value*& subtracted = side == 0 ? addend : factor;
      subtracted = builder.CreateFNeg(subtracted);
    }
    return builder.CreateIntrinsic(sum.getType(), Intrinsic::fmuladd, {factor, product->getOperand(1), addend});
  }
  return nullptr;
}

Value* expand_float(Builder& builder, Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::FAdd || instruction.getOpcode() == Instruction::FSub)
    return instruction.hasAllowContract() ? fuse(builder, instruction) : nullptr;
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || call->arg_empty()) return nullptr;
  Value* x = call->getArgOperand(0);
  Type* type = call->getType();
  switch (call->getIntrinsicID()) {
    case Intrinsic::is_fpclass:
      return is_in_class(builder, x, FPClassTest(cast<ConstantInt>(call->getArgOperand(1))->getZExtValue()));
    case Intrinsic::minimum: return extreme(builder, x, call->getArgOperand(1), true);
    case Intrinsic::maximum: return extreme(builder, x, call->getArgOperand(1), false);
    case Intrinsic::fptosi_sat: return saturated_conversion(builder, x, type, true);
    case Intrinsic::fptoui_sat: return saturated_conversion(builder, x, type, false);
    case Intrinsic::frexp: return fraction_and_exponent(builder, x, type);
    case Intrinsic::lrint:
    case Intrinsic::llrint: return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::rint, x), type);
    case Intrinsic::lround:
    case Intrinsic::llround: return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::round, x), type);
    default: return nullptr;
  }
}

}  // namespace

void expand_float_intrinsics(Function& function) { replace_each(function, expand_float); }

}  // namespace lambent::compiler::opencl
