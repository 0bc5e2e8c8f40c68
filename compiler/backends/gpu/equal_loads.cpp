#include "backends/gpu/equal_loads.hpp"

#include "analysis/spellings.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler::gpu {

using namespace llvm;

bool reads_constant_array(const Instruction& instruction, const Kernel& kernel) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  const auto* array = load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr;
  return array && load->isSimple() && array->hasNoAliasAttr() && !kernel.interface.arrays[array->getArgNo()].written;
}

void merge_equal_loads(Kernel& kernel) {
  Spellings spellings;
  DominatorTree dominators(*kernel.item);
  DenseMap<std::pair<Type*, unsigned>, SmallVector<LoadInst*, 1>> loads;
  SmallVector<WeakTrackingVH> unused;
  for (BasicBlock* block : ReversePostOrderTraversal(kernel.item))
    for (Instruction& instruction : *block) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (!load || !reads_constant_array(*load, kernel)) continue;
      auto& same = loads[{load->getType(), spellings.number_of(load->getPointerOperand())}];
      auto* earlier = find_if(same, [&](LoadInst* each) { return dominators.dominates(each, load); });
      if (earlier == same.end()) {
        same.push_back(load);
        continue;
      }
      load->replaceAllUsesWith(*earlier);
      unused.emplace_back(load);
    }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

}  // namespace lambent::compiler::gpu
