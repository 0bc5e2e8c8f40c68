#include "backends/opencl/lower/odd_integers.hpp"

#include "backends/opencl/lower/value_splitter.hpp"

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

Type* widened(Type* type) {
  if (!is_odd_integer(type)) return type;
  unsigned width = type->getIntegerBitWidth();
  return IntegerType::get(type->getContext(), width > 64 ? alignTo(width, 64) : PowerOf2Ceil(std::max(width, 8U)));
}

bool reads_sign(const Instruction& instruction) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) return comparison->isSigned();
  return is_contained<unsigned>(
      {Instruction::SExt, Instruction::SIToFP, Instruction::SDiv, Instruction::SRem, Instruction::AShr},
      instruction.getOpcode());
}

class Widener : public ValueSplitter {
 public:
  using ValueSplitter::ValueSplitter;

 private:
  bool splits(Type* type) const override { return widened(type) != type; }
  Types part_types(Value& value) override { return {widened(value.getType())}; }
  Parts split_constant(Constant& constant) override {
    return {builder.CreateZExt(&constant, widened(constant.getType()))};
  }

  Value* operand(Instruction& instruction, unsigned index) {
    Value* original = instruction.getOperand(index);
    Value* value = parts(original)[0];
    bool is_shift_count = instruction.isShift() && index == 1;
    if (!splits(original->getType()) || !reads_sign(instruction) || is_shift_count) return value;
    unsigned added = value->getType()->getIntegerBitWidth() - original->getType()->getIntegerBitWidth();
    return builder.CreateAShr(builder.CreateShl(value, added), added);
  }

  Value* compute(Instruction& instruction) {
    Type* type = widened(instruction.getType());
    Value* first = operand(instruction, 0);
    if (isa<TruncInst, ZExtInst, SExtInst>(instruction))
      return builder.CreateIntCast(first, type, isa<SExtInst>(instruction));
    if (auto* conversion = dyn_cast<CastInst>(&instruction))
      return builder.CreateCast(conversion->getOpcode(), first, type);
    Value* second = operand(instruction, 1);
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
      return builder.CreateICmp(comparison->getPredicate(), first, second);
    return builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), first, second);
  }

  Parts lower(Instruction& instruction) override {
    Value* result = compute(instruction);
    if (!splits(instruction.getType()) || instruction.isBitwiseLogicOp() || isa<ZExtInst, LShrOperator>(instruction))
      return {result};
    return {builder.CreateAnd(result, APInt::getLowBitsSet(result->getType()->getIntegerBitWidth(),
                                                           instruction.getType()->getIntegerBitWidth()))};
  }
};

}  // namespace

void widen_odd_integers(Function& function) { Widener(function).run(); }

}  // namespace lambent::compiler::opencl
