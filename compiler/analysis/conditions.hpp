// Puts what a condition says about an item's indices into the closed form of a number, so that bounds follow from the
// form alone. Under `i < n`, `i + 1` becomes `min(i, n - 1) + 1`, which is the same wherever the condition holds.
#pragma once

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>

namespace lambent::compiler {

class IndexConditions {
 public:
  // The indices are the function's parameters from `first_index` on.
  IndexConditions(llvm::ScalarEvolution& evolution, unsigned first_index)
      : evolution_(evolution), first_index_(first_index) {}

  void assume(llvm::Value& condition, bool holds);
  // All the branches that an item must take to reach `block`.
  void assume_reached(const llvm::BasicBlock& block, const llvm::DominatorTree& dominators);

  const llvm::SCEV* apply(const llvm::SCEV* number);

 private:
  void narrow(llvm::Value& value, llvm::CmpInst::Predicate predicate, llvm::Value& limit);

  llvm::ScalarEvolution& evolution_;
  unsigned first_index_;
  llvm::DenseMap<const llvm::Value*, const llvm::SCEV*> narrowed_;
};

}  // namespace lambent::compiler
