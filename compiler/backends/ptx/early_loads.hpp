// Loads that a thread can make for all of its items before it runs any, although they are under a condition or their
// addresses are irregular: a stencil's, with its boundary test or its clamped indices.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler::ptx {

// What follows from an item's arguments alone. The item must have no loops.
class Foreseeable {
 public:
  explicit Foreseeable(llvm::Function& item);

  bool has_value(const llvm::Value* value) const;
  // Whether it is made, and from where.
  bool covers(const llvm::LoadInst& load) const {
    return known_.contains(load.getParent()) && has_value(load.getPointerOperand());
  }

 private:
  llvm::SmallPtrSet<const llvm::Value*, 32> known_;  // instructions, and blocks of which it is known whether they run
};

// A function that takes the item's arguments and then a pointer for each load, and does nothing but store there what
// the item would load.
llvm::Function* make_early_loader(llvm::Function& item, llvm::ArrayRef<llvm::LoadInst*> loads);

}  // namespace lambent::compiler::ptx
