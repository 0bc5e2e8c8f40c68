#include "optimize/twins.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr unsigned deepest_twins = 6;

SmallVector<Value*> operands_of(ArrayRef<Value*> twins, unsigned number) {
  return map_to_vector(twins, [&](Value* twin) { return cast<Instruction>(twin)->getOperand(number); });
}

bool are_twins(ArrayRef<Value*> values, unsigned depth) {
  if (all_equal(values)) return true;
  const auto* first = dyn_cast<Instruction>(values[0]);
  auto is_alike = [&](const Value* other) {
    return isa<Instruction>(other) && first->isSameOperationAs(cast<Instruction>(other));
  };
  return depth != 0 && isa_and_nonnull<BinaryOperator, CastInst, GetElementPtrInst>(first) &&
         first->getType()->isIntOrPtrTy() && all_of(values, is_alike) &&
         all_of(seq(first->getNumOperands()),
                [&](unsigned number) { return are_twins(operands_of(values, number), depth - 1); });
}

Value* merge(ArrayRef<Value*> twins, BasicBlock::iterator place) {
  if (all_equal(twins)) return twins[0];
  Instruction* one = cast<Instruction>(twins[0])->clone();
  for (Use& operand : one->operands()) operand.set(merge(operands_of(twins, operand.getOperandNo()), place));
  for (Value* twin : twins) one->andIRFlags(twin);
  one->insertBefore(*place->getParent(), place);
  return one;
}

}  // namespace

void merge_twin_computations(Function& item, PassRunner& passes) {
  bool has_merged = false;
  for (BasicBlock* block : ReversePostOrderTraversal(&item))
    for (PHINode& phi : make_early_inc_range(block->phis())) {
      auto values = to_vector_of<Value*>(phi.incoming_values());
      if (all_equal(values) || !are_twins(values, deepest_twins)) continue;
      phi.replaceAllUsesWith(merge(values, block->getFirstNonPHIIt()));
      phi.eraseFromParent();
      has_merged = true;
    }
  if (has_merged) passes.run(item, "early-cse,simplifycfg");
}

}  // namespace lambent::compiler
