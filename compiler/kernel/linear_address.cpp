#include "kernel/linear_address.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Extension = LinearAddress::Extension;

constexpr unsigned max_steps = 256;
constexpr std::int64_t max_factor = std::int64_t(1) << 30;

class Decomposer {
 public:
  explicit Decomposer(const Kernel& kernel) : index_(kernel.index(kernel.interface.dimensions - 1)) {}

  std::optional<LinearAddress> decompose(const Value* pointer) {
    while (const auto* address = dyn_cast<GetElementPtrInst>(pointer)) {
      MapVector<Value*, APInt> terms;
      APInt constant(64, 0);
      if (!address->collectOffset(address->getDataLayout(), 64, terms, constant)) return std::nullopt;
      result_.offset += constant.getSExtValue();
      for (auto& [term, scale] : terms)
        if (!add(term, scale.getSExtValue(), term->getType()->isIntegerTy(64) ? Extension::none : Extension::by_sign))
          return std::nullopt;
      pointer = address->getPointerOperand();
    }
    result_.array = dyn_cast<Argument>(pointer);
    return result_.array ? std::optional(result_) : std::nullopt;
  }

 private:
  bool is_same_along_row(const Value* value) {
    if (isa<Argument, Constant>(value)) return value != index_;
    const auto* instruction = cast<Instruction>(value);
    if (++steps_ > max_steps || !isa<BinaryOperator, CastInst, CmpInst, SelectInst, MinMaxIntrinsic>(instruction))
      return false;
    return all_of(instruction->operands(), [&](const Value* operand) { return is_same_along_row(operand); });
  }

  static bool distributes(const BinaryOperator& operation, Extension extension) {
    if (const auto* bits = dyn_cast<PossiblyDisjointInst>(&operation)) return bits->isDisjoint();
    if (!isa<OverflowingBinaryOperator>(operation)) return false;
    return extension == Extension::none ||
           (extension == Extension::by_sign ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap());
  }

  static std::int64_t extended(const ConstantInt& constant, Extension extension) {
    return extension == Extension::by_zeros ? std::int64_t(constant.getZExtValue()) : constant.getSExtValue();
  }

  // Adds scale * extension(value) to the result.
  bool add(const Value* value, std::int64_t scale, Extension extension) {
    if (++steps_ > max_steps || std::abs(scale) > max_factor) return false;
    if (value == index_ && (extension != Extension::by_sign || index_->getRange())) {
      result_.stride += scale;
      return true;
    }
    if (const auto* constant = dyn_cast<ConstantInt>(value);
        constant && std::abs(extended(*constant, extension)) <= max_factor) {
      result_.offset += scale * extended(*constant, extension);
      return true;
    }
    if (const auto* widening = dyn_cast<ZExtInst>(value))
      return add(widening->getOperand(0), scale, widening->hasNonNeg() ? Extension::by_sign : Extension::by_zeros);
    if (const auto* widening = dyn_cast<SExtInst>(value); widening && extension != Extension::by_zeros)
      return add(widening->getOperand(0), scale, Extension::by_sign);

    if (const auto* operation = dyn_cast<BinaryOperator>(value); operation && distributes(*operation, extension)) {
      const Value* left = operation->getOperand(0);
      const Value* right = operation->getOperand(1);
      const auto* constant = dyn_cast<ConstantInt>(right);
      std::int64_t number = constant ? extended(*constant, extension) : max_factor;
      switch (operation->getOpcode()) {
        case Instruction::Or:
        case Instruction::Add: return add(left, scale, extension) && add(right, scale, extension);
        case Instruction::Sub: return add(left, scale, extension) && add(right, -scale, extension);
        case Instruction::Mul:
          if (std::abs(number) < max_factor) return add(left, scale * number, extension);
          break;
        default:
          if (number >= 0 && number < 30) return add(left, scale * (std::int64_t(1) << number), extension);
      }
    }
    result_.row[{value, extension}] += scale;
    return is_same_along_row(value);
  }

  const Argument* index_;
  LinearAddress result_;
  unsigned steps_ = 0;
};

}  // namespace

std::optional<LinearAddress> linear_address(const Value& pointer, const Kernel& kernel) {
  return Decomposer(kernel).decompose(&pointer);
}

}  // namespace lambent::compiler
