#include "analysis/lane_shape.hpp"

#include "ir/math_functions.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::lanes {
namespace {

using namespace llvm;
using namespace PatternMatch;

// Larger strides gain nothing, and this keeps a stride times a lane's number far from overflow.
constexpr std::int64_t max_stride = 1 << 20;
// An index that wraps, or steps, more often than this would fail the check in most vectors.
constexpr std::uint64_t shortest_run = 32;

std::optional<std::int64_t> product(std::int64_t stride, const APInt& factor) {
  if (stride == 0) return 0;
  if (factor.getSignificantBits() > 32) return std::nullopt;
  return stride * factor.getSExtValue();
}

std::optional<std::int64_t> address_stride(const GetElementPtrInst& address, ShapeOf shape_of) {
  std::int64_t stride = shape_of(address.getPointerOperand()).stride;
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    std::int64_t step = shape_of(index.getOperand()).stride;
    if (step == 0) continue;
    std::optional<std::int64_t> part =
        product(step, APInt(64, index.getSequentialElementStride(address.getDataLayout()).getFixedValue()));
    if (!part || !index.getOperand()->getType()->isIntegerTy(64)) return std::nullopt;
    stride += *part;
  }
  return stride;
}

std::optional<std::int64_t> unchecked_stride(const Instruction& instruction, ShapeOf shape_of) {
  auto stride = [&](unsigned operand) { return shape_of(instruction.getOperand(operand)).stride; };
  const APInt* constant = nullptr;
  if (match(&instruction, m_AddLike(m_Value(), m_Value()))) return stride(0) + stride(1);
  if (match(&instruction, m_Sub(m_Value(), m_Value()))) return stride(0) - stride(1);
  if (match(&instruction, m_Not(m_Value()))) return -stride(0) - stride(1);
  if (match(&instruction, m_Mul(m_Value(), m_APInt(constant)))) return product(stride(0), *constant);
  if (match(&instruction, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(31))
    return stride(0) * (1 << constant->getZExtValue());
  if (match(&instruction, m_Mul(m_Value(), m_Value())) && stride(0) == 0 && stride(1) == 0) return 0;
  if (isa<TruncInst>(instruction)) return stride(0);
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return address_stride(*address, shape_of);
  return std::nullopt;
}

bool can_have_stride(const Type& type) {
  return type.isPointerTy() ||
         (type.isIntegerTy() && type.getIntegerBitWidth() >= 8 && type.getIntegerBitWidth() <= 64);
}

// A wrong guess costs time, never correctness.
std::optional<std::int64_t> guess_stride(const Instruction& instruction, ShapeOf shape_of) {
  auto stride = [&](unsigned operand) { return shape_of(instruction.getOperand(operand)).stride; };
  const APInt* constant = nullptr;
  if (isa<SExtInst, ZExtInst, FreezeInst>(instruction) || match(&instruction, m_Intrinsic<Intrinsic::abs>()))
    return stride(0);
  if (!instruction.isBinaryOp() && !isa<MinMaxIntrinsic>(instruction)) return std::nullopt;
  if (stride(0) == 0 && stride(1) == 0) return 0;
  if (stride(1) != 0 && (stride(0) != 0 || !instruction.isCommutative())) return std::nullopt;

  bool is_constant = match(instruction.getOperand(1), m_APInt(constant));
  std::int64_t step = stride(0) + stride(1);
  std::uint64_t run = shortest_run * std::abs(step);
  switch (instruction.getOpcode()) {
    case Instruction::Call:
    case Instruction::Or:
    case Instruction::Xor: return step;
    case Instruction::URem:
    case Instruction::SRem: return is_constant && constant->ult(run) ? std::nullopt : std::optional(step);
    case Instruction::UDiv:
    case Instruction::SDiv: return is_constant && constant->ult(run) ? std::nullopt : std::optional(0);
    case Instruction::And:
      if (!is_constant || constant->countr_one() >= Log2_64(run)) return step;
      return constant->countr_zero() >= Log2_64(run) ? std::optional(0) : std::nullopt;
    case Instruction::LShr:
    case Instruction::AShr:
      if (is_constant && constant->ule(countr_zero(std::uint64_t(step)))) return step >> constant->getZExtValue();
      return is_constant && constant->ult(Log2_64(run)) ? std::nullopt : std::optional(0);
    default: return std::nullopt;
  }
}

// Few vectors straddle the place where its answer changes.
bool tests_border(const Value& condition, ShapeOf shape_of) {
  const auto* test = dyn_cast<ICmpInst>(&condition);
  return test && !shape_of(test).is_uniform() &&
         all_of(test->operands(), [&](const Value* operand) { return shape_of(operand).has_stride(); });
}

// Whether one execution serves all items that have the same operands.
bool can_be_shared(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return isa<FenceInst>(instruction);

  return !isa<CallInst>(instruction) || !instruction.mayHaveSideEffects() || isa<MemIntrinsic>(instruction);
}

bool extends_linearly(const Value& value, bool is_signed, ShapeOf shape_of, unsigned depth) {
  if (shape_of(&value).is_uniform()) return true;
  // An index is never negative, but one of an unsigned type may use its top bit.
  if (const auto* index = dyn_cast<Argument>(&value)) return !is_signed || index->getRange().has_value();
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction || depth == 0) return false;
  if (const auto* truncation = dyn_cast<TruncInst>(instruction))
    return truncation->getSrcTy()->isIntegerTy(64) &&
           (is_signed ? truncation->hasNoSignedWrap() : truncation->hasNoUnsignedWrap());
  bool is_exact = match(instruction, m_DisjointOr(m_Value(), m_Value())) ||
                  (isa<OverflowingBinaryOperator>(instruction) &&
                   (is_signed ? instruction->hasNoSignedWrap() : instruction->hasNoUnsignedWrap()));
  // A negative factor means another stride once it is extended with zeros.
  if (!is_signed && match(instruction, m_Mul(m_Value(), m_Negative()))) return false;
  return is_exact && all_of(instruction->operands(), [&](const Value* operand) {
           return extends_linearly(*operand, is_signed, shape_of, depth - 1);
         });
}

}  // namespace

std::optional<std::int64_t> linear_stride(const Instruction& instruction, ShapeOf shape_of) {
  if (!can_have_stride(*instruction.getType()) ||
      !all_of(instruction.operands(), [&](const Value* operand) { return shape_of(operand).has_stride(); }))
    return std::nullopt;
  std::optional<std::int64_t> stride = unchecked_stride(instruction, shape_of);
  unsigned bits = instruction.getDataLayout().getTypeSizeInBits(instruction.getType());
  return stride && std::abs(*stride) <= max_stride && isIntN(bits, *stride) ? stride : std::nullopt;
}

Shape choose_between(Shape a, Shape b, bool is_same_choice) {
  if (a.kind == Shape::unknown || b.kind == Shape::unknown) return a.kind == Shape::unknown ? b : a;
  if (!a.has_stride() || !b.has_stride()) return {Shape::varying};
  if (a == b && is_same_choice) return a;
  if (a.stride == 0) std::swap(a, b);
  return a.stride != 0 && (b.stride == a.stride || b.stride == 0) ? Shape{Shape::likely, a.stride}
                                                                  : Shape{Shape::varying};
}

Shape infer_shape(const Instruction& instruction, ShapeOf shape_of) {
  auto all_operands = [&](auto test) {
    return all_of(instruction.operands(), [&](const Value* operand) { return test(shape_of(operand)); });
  };
  // See lay_out_private_arrays.
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    return {Shape::linear, std::int64_t(variable->getDataLayout().getTypeAllocSize(variable->getAllocatedType()))};
  if (can_be_shared(instruction) && all_operands(std::mem_fn(&Shape::is_uniform))) return Shape::uniform();
  if (!can_have_stride(*instruction.getType())) return {Shape::varying};
  if (const auto* choice = dyn_cast<SelectInst>(&instruction)) {
    Shape a = shape_of(choice->getTrueValue()), b = shape_of(choice->getFalseValue());
    if (a.has_stride() && b.has_stride() && a.stride == 0 && b.stride == 0 &&
        tests_border(*choice->getCondition(), shape_of))
      return {Shape::likely, 0};
    return choose_between(a, b, shape_of(choice->getCondition()).is_uniform());
  }
  if (isa<SExtInst, ZExtInst>(instruction) && tests_border(*instruction.getOperand(0), shape_of))
    return {Shape::likely, 0};
  if (!all_operands(std::mem_fn(&Shape::has_stride))) return {Shape::varying};

  bool is_certain = all_operands([](Shape shape) { return shape.kind == Shape::linear; });
  if (std::optional<std::int64_t> stride = linear_stride(instruction, shape_of))
    return {is_certain ? Shape::linear : Shape::likely, *stride};
  if (is_certain && isa<SExtInst, ZExtInst>(instruction) &&
      extends_linearly(*instruction.getOperand(0), is_signed_extension(instruction), shape_of))
    return shape_of(instruction.getOperand(0));
  std::optional<std::int64_t> guess = guess_stride(instruction, shape_of);
  return guess ? Shape{Shape::likely, *guess} : Shape{Shape::varying};
}

bool extends_linearly(const Value& value, bool is_signed, ShapeOf shape_of) {
  return extends_linearly(value, is_signed, shape_of, /*depth=*/8);
}

bool is_signed_extension(const Instruction& extension) { return isa<SExtInst>(extension) || extension.hasNonNeg(); }

}  // namespace lambent::compiler::lanes
