#include "backends/ptx/hoisting.hpp"

#include "backends/ptx/tuning.hpp"
#include "ir/math_functions.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace lambent::compiler::ptx {

using namespace llvm;

bool hoist(Value* value, Instruction* place) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != place->getParent() || instruction->comesBefore(place)) return true;
  if (instruction->mayReadOrWriteMemory() ||
      (!instruction->isIntDivRem() && !isSafeToSpeculativelyExecute(instruction)) ||
      !all_of(instruction->operands(), [&](Value* operand) { return hoist(operand, place); }))
    return false;
  instruction->moveBefore(place);
  return true;
}

void hoist_loads_over_divisions(Function& entry) {
  for (BasicBlock& block : entry) {
    Instruction* division = nullptr;
    unsigned hoisted = 0;
    for (Instruction& instruction : make_early_inc_range(block)) {
      const MathFunction* math = math_function_of(instruction);
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (instruction.mayHaveSideEffects() || hoisted == tuning::max_hoisted_loads) division = nullptr, hoisted = 0;
      if (!division && (instruction.getOpcode() == Instruction::FDiv || (math && math->name == "sqrt")))
        division = &instruction;
      if (!division || !load || !isa<Argument>(getUnderlyingObject(load->getPointerOperand(), 0)) ||
          !hoist(load->getPointerOperand(), division))
        continue;
      load->moveBefore(division);
      ++hoisted;
    }
  }
}

}  // namespace lambent::compiler::ptx
