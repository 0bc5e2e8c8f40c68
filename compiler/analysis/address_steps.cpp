#include "analysis/address_steps.hpp"

#include "analysis/conditions.hpp"

#include <limits>

namespace lambent::compiler {

using namespace llvm;

Step StepWriter::emit(Operation operation, std::int64_t first, std::int64_t second, unsigned bits) {
  bool is_binary = operation >= Operation::add;
  if (operation >= Operation::as_signed && (guesses_.contains(first) || (is_binary && guesses_.contains(second))))
    guesses_.insert(Step(steps.size()));
  steps.push_back({operation, bits, first, second});
  return Step(steps.size()) - 1;
}
Step StepWriter::constant(std::int64_t low, std::int64_t high) { return emit(Operation::constant, low, high); }
Step StepWriter::guess(Step step) { return *guesses_.insert(step).first; }
Step StepWriter::anything() {
  return constant(std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max());
}

unsigned StepWriter::bits_of(const SCEV* number) const { return evolution_.getTypeSizeInBits(number->getType()); }

Step StepWriter::exact(const SCEV* number, bool is_signed) {
  return emit(is_signed ? Operation::as_signed : Operation::as_unsigned, translate(number), 0, bits_of(number));
}
Step StepWriter::up_to(const SCEV* count) {
  Step zero = constant(0, 0);
  return emit(Operation::either, zero, exact(count, false));
}

Step StepWriter::translate(const SCEV* number) {
  if (auto known = known_.find(number); known != known_.end()) return known->second;
  // A cycle through a phi that is no recurrence ends at the limit on depth.
  bool is_beyond = depth_ > max_expression_depth || is_full() || !number->getType()->isIntegerTy() ||
                   any_of(number->operands(), [&](const SCEV* operand) { return bits_of(operand) > 64; });
  ++depth_;
  std::optional<Step> step = is_beyond || bits_of(number) > 64 ? std::nullopt : translate_form(number);
  --depth_;
  if (!step) step = isa<SCEVConstant>(number) ? possible_values(number) : guess(possible_values(number));
  if (const auto* unknown = dyn_cast<SCEVUnknown>(number);
      unknown && is_guess(*step) && uniformity_.is_uniform(unknown->getValue()))
    step = emit(Operation::same_for_all, *step);
  return known_[number] = *step;
}

Step StepWriter::possible_values(const SCEV* number) {
  if (bits_of(number) > 64) return anything();
  ConstantRange range = evolution_.getSignedRange(number);
  if (range.isEmptySet()) return anything();
  return constant(range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue());
}

Step StepWriter::fold(Operation operation, ArrayRef<const SCEV*> operands, std::optional<bool> is_signed) {
  auto next = [&](const SCEV* operand) { return is_signed ? exact(operand, *is_signed) : translate(operand); };
  Step result = next(operands.front());
  for (const SCEV* operand : operands.drop_front()) result = emit(operation, result, next(operand));
  return result;
}

// LLVM writes a subtraction that stops at zero as `x - min(x, 1)`, whose interval starts below zero. That of
// `max(x, 1) - 1` does not.
const SCEV* StepWriter::cancel_minima(const SCEV* sum) {
  for (const SCEV* term : sum->operands()) {
    const auto* product = dyn_cast<SCEVMulExpr>(term);
    if (!product || product->getNumOperands() != 2 || !isa<SCEVUMinExpr>(product->getOperand(1))) continue;
    SmallVector<const SCEV*, 2> both(product->getOperand(1)->operands());
    if (both.size() != 2) continue;
    const SCEV* minimum =
        evolution_.getMinusSCEV(evolution_.getAddExpr(both[0], both[1]), evolution_.getUMaxExpr(both));
    const SCEV* other = evolution_.getAddExpr(evolution_.getMinusSCEV(sum, term),
                                              evolution_.getMulExpr(product->getOperand(0), minimum));
    if (other->getExpressionSize() < sum->getExpressionSize()) return other;
  }
  return sum;
}

std::optional<Step> StepWriter::translate_form(const SCEV* number) {
  ArrayRef<const SCEV*> operands = number->operands();
  switch (number->getSCEVType()) {
    case scTruncate: return translate(operands[0]);
    case scZeroExtend: return exact(operands[0], false);
    case scSignExtend: return exact(operands[0], true);
    case scAddExpr:
      if (const SCEV* simpler = cancel_minima(number); simpler != number) return translate(simpler);
      return fold(Operation::add, operands);
    case scMulExpr: return fold(Operation::multiply, operands);
    case scUDivExpr: return fold(Operation::divide, operands, false);
    case scUMaxExpr: return fold(Operation::max, operands, false);
    case scSMaxExpr: return fold(Operation::max, operands, true);
    case scUMinExpr:
    case scSequentialUMinExpr: return fold(Operation::min, operands, false);
    case scSMinExpr: return fold(Operation::min, operands, true);
    case scAddRecExpr: return translate_recurrence(*cast<SCEVAddRecExpr>(number));
    case scUnknown: return translate_value(*cast<SCEVUnknown>(number)->getValue());
    default: return std::nullopt;
  }
}

std::optional<Step> StepWriter::iteration_of(const Loop& loop) {
  if (auto known = iterations_.find(&loop); known != iterations_.end()) return known->second;
  const SCEV* repeats = evolution_.getSymbolicMaxBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(repeats) || bits_of(repeats) > 64) return std::nullopt;
  bool runs_all = evolution_.getBackedgeTakenCount(&loop) == repeats;
  Step step = emit(runs_all ? Operation::every_iteration : Operation::some_iterations, exact(repeats, false));
  return iterations_[&loop] = step;
}

std::optional<Step> StepWriter::translate_recurrence(const SCEVAddRecExpr& recurrence) {
  std::optional<Step> iteration = recurrence.isAffine() ? iteration_of(*recurrence.getLoop()) : std::nullopt;
  if (!iteration) return std::nullopt;
  Step distance = emit(Operation::multiply, translate(recurrence.getOperand(1)), *iteration);
  return emit(Operation::add, translate(recurrence.getStart()), distance);
}

std::optional<Step> StepWriter::translate_value(Value& value) {
  if (const auto* argument = dyn_cast<Argument>(&value)) {
    const Interface& interface = kernel_.interface;
    unsigned number = argument->getArgNo();
    if (number >= interface.parameter_count()) return emit(Operation::index, number - interface.parameter_count());
    // As a small negative number it keeps products narrow.
    return emit(Operation::as_signed, emit(Operation::value, Step(number - interface.arrays.size())), 0,
                argument->getType()->getIntegerBitWidth());
  }
  auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction || !isa<SelectInst, PHINode, BinaryOperator>(instruction)) return std::nullopt;
  SmallVector<const SCEV*> operands;
  for (Value* operand : instruction->operands()) operands.push_back(evolution_.getSCEV(operand));
  switch (instruction->getOpcode()) {
    case Instruction::Select:
      for (unsigned side : {1, 2}) {
        IndexConditions conditions(evolution_, kernel_.interface.parameter_count());
        conditions.assume(*instruction->getOperand(0), side == 1);
        operands[side] = conditions.apply(operands[side]);
      }
      return guess(fold(Operation::either, ArrayRef(operands).drop_front()));
    case Instruction::PHI: return guess(fold(Operation::either, operands));
    case Instruction::Shl:
    case Instruction::LShr: {
      Step power = emit(Operation::power_of_two, exact(operands[1], false));
      return instruction->getOpcode() == Instruction::Shl ? emit(Operation::multiply, translate(operands[0]), power)
                                                          : emit(Operation::divide, exact(operands[0], false), power);
    }
    case Instruction::SDiv: return fold(Operation::divide, operands, true);
    case Instruction::SRem: return fold(Operation::remainder, operands, true);
    default: return std::nullopt;
  }
}

}  // namespace lambent::compiler
