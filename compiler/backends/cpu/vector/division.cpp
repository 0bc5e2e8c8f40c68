#include "backends/cpu/vector/division.hpp"

#include "backends/cpu/vector/lane_by_lane.hpp"

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// A quotient that is not whole is short of the next integer by a part in `dividend` or more. Below 2^50, no rounding
// mode makes that up.
constexpr unsigned exact_bits = 50;
// Added to this double, a smaller integer appears in the low bits. AVX2 cannot convert 64-bit integers otherwise.
constexpr double shifter = 0x1.8p52;

Value* to_real(LaneBuilder& builder, Value* integers, bool is_signed) {
  unsigned bits = integers->getType()->getScalarSizeInBits();
  Type* real = builder.vector_type(bits <= 16 ? builder.getFloatTy() : builder.getDoubleTy());
  if (bits <= 32 || builder.unit.has_mask_registers)
    return is_signed ? builder.CreateSIToFP(integers, real) : builder.CreateUIToFP(integers, real);
  Value* shift = ConstantFP::get(real, shifter);
  Value* shifted = builder.CreateAdd(integers, builder.CreateBitCast(shift, integers->getType()));
  return builder.CreateFSub(builder.CreateBitCast(shifted, real), shift);
}

Value* to_integer(LaneBuilder& builder, Value* reals, Type* type, bool is_signed) {
  if (type->getScalarSizeInBits() <= 32 || builder.unit.has_mask_registers)
    return is_signed ? builder.CreateFPToSI(reals, type) : builder.CreateFPToUI(reals, type);
  Value* shift = ConstantFP::get(reals->getType(), shifter);
  Value* shifted = builder.CreateFAdd(builder.CreateUnaryIntrinsic(Intrinsic::trunc, reals), shift);
  return builder.CreateSub(builder.CreateBitCast(shifted, type), builder.CreateBitCast(shift, type));
}

}  // namespace

bool is_slow_division(const Instruction& instruction) {
  if (!instruction.isIntDivRem()) return false;
  const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (!divisor || divisor->isZero() || divisor->isMinusOne()) return true;
  return divisor->getBitWidth() > 32 && !divisor->getValue().isPowerOf2();
}

Parts emit_division(LaneBuilder& builder, const Instruction& division) {
  unsigned bits = division.getType()->getIntegerBitWidth();
  if (bits > 32 && bits != 64) return emit_lane_by_lane(builder, division);
  bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  bool is_remainder = division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem;
  Parts dividends = builder.vectors(division.getOperand(0)), divisors = builder.vectors(division.getOperand(1));
  Type* type = dividends[0]->getType();

  auto through_reals = [&] {
    return builder.each_part([&](unsigned part) {
      Value* dividend = to_real(builder, dividends[part], is_signed);
      Value* divisor = to_real(builder, divisors[part], is_signed);
      Value* quotient = to_integer(builder, builder.CreateFDiv(dividend, divisor), type, is_signed);
      return is_remainder ? builder.CreateSub(dividends[part], builder.CreateMul(quotient, divisors[part])) : quotient;
    });
  };
  if (bits <= 32) return through_reals();
  Value* are_small = builder.all_active(builder.each_part([&](unsigned part) {
    Value* bias = ConstantInt::get(type, is_signed ? std::uint64_t{1} << (exact_bits - 1) : 0);
    Value* dividend = builder.CreateAdd(dividends[part], bias);
    Value* both = builder.CreateOr(dividend, builder.CreateAdd(divisors[part], bias));
    return builder.CreateICmpULT(both, ConstantInt::get(type, std::uint64_t{1} << exact_bits));
  }));
  return builder.choose(are_small, through_reals, [&] { return emit_lane_by_lane(builder, division); });
}

}  // namespace lambent::compiler::cpu
