#include "backends/cpu/vector/entry_values.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::cpu {

using namespace llvm;

EntryValues find_entry_values(Function& item) {
  // Longer chains are no indices, and would only deepen the evaluator's recursion.
  constexpr unsigned max_depth = 24;
  EntryValues values;
  DenseMap<const Value*, unsigned> depths;
  for (BasicBlock* block : ReversePostOrderTraversal(&item))
    for (Instruction& instruction : *block) {
      if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst, GetElementPtrInst, MinMaxIntrinsic>(instruction) ||
          !instruction.getType()->isIntOrPtrTy())
        continue;
      unsigned depth = 0;
      for (const Value* operand : instruction.operands())
        if (!isa<Argument, ConstantInt, Function>(operand))
          depth = std::max(depth, depths.contains(operand) ? depths.at(operand) : max_depth);
      if (depth == max_depth) continue;
      depths[&instruction] = depth + 1;
      values.insert(&instruction);
    }
  return values;
}

bool is_known_at_entry(const Value& value, const EntryValues& values) {
  return isa<Argument, ConstantInt, Function>(value) || values.contains(dyn_cast<Instruction>(&value));
}

Value* EntryEvaluator::operator()(Value* original) {
  if (const auto* argument = dyn_cast<Argument>(original)) return arguments_[argument->getArgNo()];
  const auto* instruction = dyn_cast<Instruction>(original);
  if (!instruction) return original;
  if (Value* known = copies_.lookup(original)) return known;

  Instruction* copy = instruction->clone();
  for (Use& use : copy->operands()) use.set((*this)(use.get()));
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUnknownNonDebugMetadata();
  copy->setDebugLoc({});
  if (copy->isIntDivRem()) {
    bool is_signed = copy->getOpcode() == Instruction::SDiv || copy->getOpcode() == Instruction::SRem;
    Value* divisor = copy->getOperand(1);
    Value* safe = builder_.CreateBinaryIntrinsic(is_signed ? Intrinsic::smax : Intrinsic::umax, divisor,
                                                 ConstantInt::get(copy->getType(), 1));
    divisor_checks_.push_back(builder_.CreateICmpEQ(safe, divisor));
    copy->setOperand(1, safe);
  }
  Value* result = builder_.Insert(copy);
  // Without flags, only these can be poison.
  if ((copy->isShift() && !isa<Constant>(copy->getOperand(1))) || isa<FPToSIInst, FPToUIInst>(copy))
    result = builder_.CreateFreeze(result);
  return copies_[original] = result;
}

Value* EntryEvaluator::is_exact() {
  return divisor_checks_.empty() ? builder_.getTrue() : builder_.CreateAnd(divisor_checks_);
}

}  // namespace lambent::compiler::cpu
