#include "analysis/uniformity.hpp"

#include "analysis/item_memory.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {

using namespace llvm;

bool Uniformity::reads_unwritten_memory(const Value& pointer) const {
  if (const auto* global = dyn_cast<GlobalVariable>(getUnderlyingObject(&pointer))) return global->isConstant();
  SmallVector<const Argument*, 2> arrays;
  return find_arrays(pointer, kernel_, arrays) && arrays.size() == 1 &&
         !kernel_.interface.arrays[arrays[0]->getArgNo()].written;
}

bool Uniformity::is_uniform(const Value* value, unsigned depth) {
  constexpr unsigned max_depth = 96;
  if (const auto* argument = dyn_cast<Argument>(value))
    return argument->getArgNo() < kernel_.interface.parameter_count();
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return true;
  if (auto known = known_.find(value); known != known_.end()) return known->second;
  if (isa<PHINode, AllocaInst>(instruction) || instruction->mayHaveSideEffects() || depth > max_depth) return false;
  const auto* load = dyn_cast<LoadInst>(instruction);
  bool result = (load ? reads_unwritten_memory(*load->getPointerOperand()) : !instruction->mayReadFromMemory()) &&
                all_of(instruction->operands(), [&](const Value* operand) { return is_uniform(operand, depth + 1); });
  return known_[value] = result;
}

}  // namespace lambent::compiler
