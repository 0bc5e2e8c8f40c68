// Integers and addresses that follow from an item's arguments alone, and so can be known before it runs.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {

using EntryValues = llvm::DenseSet<const llvm::Instruction*>;

EntryValues find_entry_values(llvm::Function& item);
// Arguments and constants are too.
bool is_known_at_entry(const llvm::Value& value, const EntryValues& values);

// Computes such values for one set of arguments. That never traps, even where the item would not have reached them:
// a divisor below 1 counts as 1.
class EntryEvaluator {
 public:
  EntryEvaluator(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> arguments)
      : builder_(builder), arguments_(arguments) {}

  llvm::Value* operator()(llvm::Value* original);
  void set(llvm::Value* original, llvm::Value* value) { copies_[original] = value; }

  // Whether every divisor so far was at least 1, so that the results are the item's.
  llvm::Value* is_exact();

 private:
  llvm::IRBuilder<>& builder_;
  llvm::SmallVector<llvm::Value*> arguments_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> copies_;
  llvm::SmallVector<llvm::Value*> divisor_checks_;
};

}  // namespace lambent::compiler::cpu
