#include "backends/opencl/lower/integer_intrinsics.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

unsigned width_of(const Value* value) { return value->getType()->getIntegerBitWidth(); }
Constant* like(const Value* value, std::uint64_t number) { return ConstantInt::get(value->getType(), number); }

// The result, and whether it overflowed.
std::pair<Value*, Value*> checked(Builder& builder, BinaryOpIntrinsic& call) {
  Value* left = call.getLHS();
  Value* right = call.getRHS();
  Value* result = builder.CreateBinOp(call.getBinaryOp(), left, right);
  if (call.getBinaryOp() == Instruction::Mul) {
    Type* wide = builder.getIntNTy(2 * width_of(left));
    auto extend = [&](Value* value) { return builder.CreateIntCast(value, wide, call.isSigned()); };
    Value* wide_left = extend(left);
    Value* product = builder.CreateMul(wide_left, extend(right));
    return {result, builder.CreateICmpNE(product, extend(result))};
  }
  bool adds = call.getBinaryOp() == Instruction::Add;
  if (!call.isSigned())
    return {result, adds ? builder.CreateICmpULT(result, left) : builder.CreateICmpULT(left, right)};
  Value* fell = builder.CreateICmpSLT(result, left);
  return {result, builder.CreateXor(
                      fell, builder.CreateICmp(adds ? ICmpInst::ICMP_SLT : ICmpInst::ICMP_SGT, right, like(right, 0)))};
}

// The limit on the side of zero where `value` is.
Value* signed_limit(Builder& builder, Value* value) {
  return builder.CreateSelect(builder.CreateIsNeg(value), builder.getInt(APInt::getSignedMinValue(width_of(value))),
                              builder.getInt(APInt::getSignedMaxValue(width_of(value))));
}

Value* saturated(Builder& builder, SaturatingInst& call) {
  auto [result, overflowed] = checked(builder, call);
  Value* limit = call.isSigned()
                     ? signed_limit(builder, call.getLHS())
                     : ConstantInt::getSigned(call.getType(), call.getBinaryOp() == Instruction::Add ? -1 : 0);
  return builder.CreateSelect(overflowed, limit, result);
}

Value* saturated_shift(Builder& builder, Value* value, Value* count, bool is_signed) {
  Value* result = builder.CreateShl(value, count);
  Value* back = builder.CreateBinOp(is_signed ? Instruction::AShr : Instruction::LShr, result, count);
  Value* limit = is_signed ? signed_limit(builder, value) : Constant::getAllOnesValue(value->getType());
  return builder.CreateSelect(builder.CreateICmpEQ(back, value), result, limit);
}

// Counts set bits or leading zeros in 64-bit words, from the lowest.
Value* count_by_words(Builder& builder, Value* value, bool leading_zeros) {
  unsigned width = width_of(value);
  Value* count = builder.getInt64(leading_zeros ? width : 0);
  for (unsigned low = 0; low < width; low += 64) {
    Value* word = builder.CreateZExtOrTrunc(builder.CreateLShr(value, low), builder.getInt64Ty());
    if (leading_zeros) {
      Value* zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, word, builder.getFalse());
      Value* total = builder.CreateAdd(zeros, builder.getInt64(std::int64_t{width} - low - 64));
      count = builder.CreateSelect(builder.CreateIsNull(word), count, total);
    } else {
      count = builder.CreateAdd(count, builder.CreateUnaryIntrinsic(Intrinsic::ctpop, word));
    }
  }
  return builder.CreateZExtOrTrunc(count, value->getType());
}

// Reverses the order of groups of `unit` bits, by swapping halves, then quarters, and so on.
Value* reversed(Builder& builder, Value* value, unsigned unit) {
  unsigned width = PowerOf2Ceil(width_of(value));
  Value* result = builder.CreateZExt(value, builder.getIntNTy(width));
  for (unsigned step = width / 2; step >= unit; step /= 2) {
    APInt mask = APInt::getSplat(width, APInt::getLowBitsSet(2 * step, step));
    Value* up = builder.CreateShl(builder.CreateAnd(result, mask), step);
    result = builder.CreateOr(up, builder.CreateAnd(builder.CreateLShr(result, step), mask));
  }
  return builder.CreateTrunc(builder.CreateLShr(result, width - width_of(value)), value->getType());
}

Value* funnel_shift(Builder& builder, IntrinsicInst& call, bool is_native) {
  Value* high = call.getArgOperand(0);
  Value* low = call.getArgOperand(1);
  Value* count = call.getArgOperand(2);
  bool left = call.getIntrinsicID() == Intrinsic::fshl;
  if (high == low && is_native)
    return left ? nullptr
                : builder.CreateIntrinsic(call.getType(), Intrinsic::fshl, {high, low, builder.CreateNeg(count)});
  unsigned width = width_of(high);
  if (width == 1) return left ? high : low;
  count = isPowerOf2_32(width) ? builder.CreateAnd(count, width - 1) : builder.CreateURem(count, like(count, width));
  // The other operand moves in two steps, because a shift by the whole width is undefined.
  Value* rest = builder.CreateSub(like(count, width - 1), count);
  Value* upper = left ? builder.CreateShl(high, count) : builder.CreateShl(builder.CreateShl(high, 1), rest);
  return builder.CreateOr(upper,
                          left ? builder.CreateLShr(builder.CreateLShr(low, 1), rest) : builder.CreateLShr(low, count));
}

Value* three_way(Builder& builder, IntrinsicInst& call, ICmpInst::Predicate less) {
  Value* left = call.getArgOperand(0);
  Value* right = call.getArgOperand(1);
  Value* differs = builder.CreateZExt(builder.CreateICmpNE(left, right), call.getType());
  return builder.CreateSelect(builder.CreateICmp(less, left, right), Constant::getAllOnesValue(call.getType()),
                              differs);
}

Value* mask_pointer(Builder& builder, Value* pointer, Value* mask) {
  Value* excess = builder.CreateAnd(builder.CreatePtrToInt(pointer, mask->getType()), builder.CreateNot(mask));
  return builder.CreatePtrAdd(pointer, builder.CreateNeg(excess));
}

Value* expand(Builder& builder, Instruction& instruction) {
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || call->arg_empty()) return nullptr;
  Value* x = call->getArgOperand(0);
  bool is_native = !is_odd_integer(x->getType()) && !x->getType()->isIntegerTy(1);

  if (auto* arithmetic = dyn_cast<WithOverflowInst>(call)) {
    auto [result, overflowed] = checked(builder, *arithmetic);
    return make_pair(builder, call->getType(), result, overflowed);
  }
  // Oclgrind's add_sat is wrong for LONG_MIN + LONG_MIN, and no device has an instruction for 64 bits anyway.
  if (auto* arithmetic = dyn_cast<SaturatingInst>(call); arithmetic && (!is_native || width_of(x) == 64))
    return saturated(builder, *arithmetic);
  if (auto* choice = dyn_cast<MinMaxIntrinsic>(call); choice && !is_native)
    return builder.CreateSelect(builder.CreateICmp(choice->getPredicate(), x, choice->getRHS()), x, choice->getRHS());

  switch (call->getIntrinsicID()) {
    case Intrinsic::abs: {
      if (is_native) return nullptr;
      Value* negated = builder.CreateNeg(x);
      return builder.CreateSelect(builder.CreateIsNeg(x), negated, x);
    }
    case Intrinsic::ctpop: return is_native ? nullptr : count_by_words(builder, x, false);
    case Intrinsic::ctlz: return is_native ? nullptr : count_by_words(builder, x, true);
    case Intrinsic::cttz: {
      Value* below = builder.CreateSub(x, like(x, 1));
      return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.CreateAnd(below, builder.CreateNot(x)));
    }
    case Intrinsic::bswap: return reversed(builder, x, 8);
    case Intrinsic::bitreverse: return reversed(builder, x, 1);
    case Intrinsic::fshl:
    case Intrinsic::fshr: return funnel_shift(builder, *call, is_native);
    case Intrinsic::sshl_sat: return saturated_shift(builder, x, call->getArgOperand(1), true);
    case Intrinsic::ushl_sat: return saturated_shift(builder, x, call->getArgOperand(1), false);
    case Intrinsic::scmp: return three_way(builder, *call, ICmpInst::ICMP_SLT);
    case Intrinsic::ucmp: return three_way(builder, *call, ICmpInst::ICMP_ULT);
    case Intrinsic::ptrmask: return mask_pointer(builder, x, call->getArgOperand(1));
    default: return nullptr;
  }
}

}  // namespace

void expand_integer_intrinsics(Function& function) {
  while (replace_each(function, expand)) {
  }
}

}  // namespace lambent::compiler::opencl
