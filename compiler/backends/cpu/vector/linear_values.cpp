#include "backends/cpu/vector/linear_values.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// Lane 0 may be inactive, and then overflow where no item does.
Value* copy_wrapping(LaneBuilder& builder, const Instruction& original, function_ref<Value*(Value*)> operand) {
  if (original.getOpcode() == Instruction::Or) {
    Value* left = operand(original.getOperand(0));
    return builder.CreateAdd(left, operand(original.getOperand(1)), original.getName());
  }
  Instruction* copy = builder.copy(original, operand);
  copy->dropPoisonGeneratingFlags();
  return copy;
}

// Computes the value again in 64 bits, where an inactive lane 0 cannot wrap. See extends_linearly.
Value* emit_extended(LaneBuilder& builder, Value* value, bool is_signed) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || builder.shape_of(value).is_uniform())
    return builder.CreateIntCast(builder.scalar(value), builder.getInt64Ty(), is_signed);
  if (isa<TruncInst>(instruction)) return builder.scalar(instruction->getOperand(0));
  Value* left = emit_extended(builder, instruction->getOperand(0), is_signed);
  Value* right = emit_extended(builder, instruction->getOperand(1), is_signed);
  auto opcode = cast<BinaryOperator>(instruction)->getOpcode();
  return builder.CreateBinOp(opcode == Instruction::Or ? Instruction::Add : opcode, left, right);
}

class BaseChecker {
 public:
  explicit BaseChecker(LaneBuilder& builder) : builder_(builder) {}

  Value* base_of(Value* value) {
    if (builder_.shape_of(value).kind == Shape::linear) return builder_.scalar(value);
    if (Value* known = bases_.lookup(value)) return known;
    Value* base = derive(*cast<Instruction>(value));
    return bases_[value] = base;
  }

  Value* holds() const { return checks_.empty() ? nullptr : builder_.CreateFreeze(builder_.CreateAnd(checks_)); }

 private:
  Value* derive(Instruction& instruction) {
    std::int64_t stride = builder_.shape_of(&instruction).stride;
    if (!isa<PHINode>(instruction) && linear_stride(instruction, builder_.shape_of) == stride)
      return copy_wrapping(builder_, instruction, [&](Value* operand) { return base_of(operand); });
    if (isa<SExtInst, ZExtInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(32) &&
        builder_.shape_of(instruction.getOperand(0)).has_stride() &&
        builder_.shape_of(instruction.getOperand(0)).stride == stride)
      return extend(instruction, stride);
    if (PatternMatch::match(&instruction, PatternMatch::m_IRem(PatternMatch::m_Value(), PatternMatch::m_Value())) &&
        stride > 0 && instruction.getType()->getIntegerBitWidth() >= 32 &&
        builder_.shape_of(instruction.getOperand(0)).has_stride() &&
        builder_.shape_of(instruction.getOperand(0)).stride == stride &&
        builder_.shape_of(instruction.getOperand(1)).is_uniform())
      return reduce(instruction, stride);

    Parts actual = builder_.vectors(&instruction);
    Value* base = builder_.CreateFreeze(builder_.CreateExtractElement(actual[0], std::uint64_t{0}));
    Parts expected = builder_.sequence(base, stride);
    checks_.push_back(builder_.all_active(
        builder_.each_part([&](unsigned part) { return builder_.CreateICmpEQ(actual[part], expected[part]); })));
    return base;
  }

  // The stride survives unless the narrow value wraps between the first lane and the last.
  Value* extend(Instruction& extension, std::int64_t stride) {
    bool is_signed = is_signed_extension(extension);
    Value* base = builder_.CreateIntCast(base_of(extension.getOperand(0)), builder_.getInt64Ty(), is_signed);
    Value* last = builder_.CreateAdd(base, builder_.getInt64(stride * (builder_.width.items() - 1)));
    Value* wrapped =
        builder_.CreateIntCast(builder_.CreateTrunc(last, builder_.getInt32Ty()), builder_.getInt64Ty(), is_signed);
    checks_.push_back(builder_.CreateICmpEQ(last, wrapped));
    return builder_.CreateTrunc(base, extension.getType());
  }

  // Among positive numbers, a remainder keeps the stride until it reaches the divisor.
  Value* reduce(Instruction& remainder, std::int64_t stride) {
    Value* first = builder_.CreateFreeze(base_of(remainder.getOperand(0)));
    Value* divisor = builder_.CreateFreeze(builder_.scalar(remainder.getOperand(1)));
    Value* span = ConstantInt::get(first->getType(), stride * (builder_.width.items() - 1));
    Value* base = builder_.CreateURem(
        first, builder_.CreateBinaryIntrinsic(Intrinsic::smax, divisor, ConstantInt::get(first->getType(), 1)));
    checks_.push_back(builder_.CreateIsNotNeg(builder_.CreateOr(first, builder_.CreateAdd(first, span))));
    checks_.push_back(builder_.CreateICmpSLT(builder_.CreateAdd(base, span), divisor));
    return base;
  }

  LaneBuilder& builder_;
  DenseMap<Value*, Value*> bases_;
  SmallVector<Value*> checks_;
};

}  // namespace

Value* emit_base(LaneBuilder& builder, const Instruction& instruction) {
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) {
    std::uint64_t count = cast<ConstantInt>(variable->getArraySize())->getZExtValue() * builder.width.items();
    return builder.add_variable(ArrayType::get(variable->getAllocatedType(), count), variable->getAlign(),
                                variable->getName());
  }
  if (PatternMatch::match(&instruction, PatternMatch::m_VScale())) return builder.getInt64(builder.width.items());
  auto scalar = [&](Value* operand) { return builder.scalar(operand); };
  if (all_of(instruction.operands(), [&](const Value* operand) { return builder.shape_of(operand).is_uniform(); }))
    return builder.copy(instruction, scalar);
  if (!isa<SExtInst, ZExtInst>(instruction)) return copy_wrapping(builder, instruction, scalar);
  return builder.CreateTrunc(emit_extended(builder, instruction.getOperand(0), is_signed_extension(instruction)),
                             instruction.getType(), instruction.getName());
}

CheckedBase emit_checked_base(LaneBuilder& builder, Value& value) {
  BaseChecker checker(builder);
  Value* base = checker.base_of(&value);
  return {base, checker.holds()};
}

}  // namespace lambent::compiler::cpu
