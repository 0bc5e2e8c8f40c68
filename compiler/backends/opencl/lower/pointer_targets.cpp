#include "backends/opencl/lower/pointer_targets.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::opencl {

using namespace llvm;

static Target target_of_parameter(const Value* parameter) {
  return parameter->getType()->getPointerAddressSpace() == local_space ? to_local : to_global;
}

PointerTargets::PointerTargets(Function& function) {
  propagate(function, to_private_or_local | to_global | to_nothing);
  auto is_plain = [&](Value* operand) { return isa<PtrToIntInst>(operand) && operand->hasOneUse(); };
  auto source_of = [&](Value* conversion) { return of(cast<PtrToIntInst>(conversion)->getPointerOperand()); };
  for (Instruction& difference : instructions(function)) {
    if (difference.getOpcode() != Instruction::Sub || !all_of(difference.operands(), is_plain)) continue;
    if (!is_mixed(source_of(difference.getOperand(0)) | source_of(difference.getOperand(1))))
      for_difference_.insert(difference.value_op_begin(), difference.value_op_end());
  }

  unsigned escaping = 0;
  for (Instruction& instruction : instructions(function))
    if (isa<PtrToIntInst>(instruction) && !is_for_difference(&instruction))
      escaping |= number_objects(instruction.getOperand(0));
  propagate(function, (escaping & to_private_or_local ? escaping : to_global) | to_nothing);

  for (Instruction& instruction : instructions(function)) {
    if (instruction.getType()->isPointerTy() && is_mixed(of(&instruction))) number_objects(&instruction);
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && compares_across_spaces(*comparison))
      for (Value* pointer : comparison->operands()) number_objects(pointer);
  }
}

unsigned PointerTargets::of(const Value* pointer) const {
  return isa<Constant>(pointer) ? to_nothing : targets_.lookup(pointer);
}

bool PointerTargets::is_for_difference(const Value* value) const { return for_difference_.contains(value); }

bool PointerTargets::compares_across_spaces(const ICmpInst& comparison) const {
  return comparison.getOperand(0)->getType()->isPointerTy() &&
         (comparison.isSigned() || is_mixed(of(comparison.getOperand(0)) | of(comparison.getOperand(1))));
}

void PointerTargets::propagate(Function& function, unsigned from_integers) {
  targets_.clear();
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(function))
    if (instruction.getType()->isPointerTy()) pending.push_back(&instruction);
  std::reverse(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Instruction* pointer = pending.pop_back_val();
    unsigned targets = 0;
    if (isa<AllocaInst>(pointer)) targets = to_private;
    if (isa<AddrSpaceCastInst>(pointer)) targets = target_of_parameter(pointer->getOperand(0));
    if (isa<IntToPtrInst>(pointer)) targets = from_integers;
    for (const Value* operand : pointer->operands())
      if (operand->getType()->isPointerTy()) targets |= of(operand);
    if (std::exchange(targets_[pointer], targets) == targets) continue;
    for (const User* user : pointer->users())
      if (user->getType()->isPointerTy()) pending.push_back(cast<Instruction>(user));
  }
}

// Returns the spaces of the objects that `pointer` is derived from.
unsigned PointerTargets::number_objects(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  unsigned spaces = 0;
  for (const Value* object : objects) {
    if (isa<Argument>(object)) spaces |= target_of_parameter(object);
    if (const auto* variable = dyn_cast<AllocaInst>(object)) {
      numbered_.insert(const_cast<AllocaInst*>(variable));
      spaces |= to_private;
    }
  }
  return spaces;
}

}  // namespace lambent::compiler::opencl
