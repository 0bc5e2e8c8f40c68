// A loop in which an item only reads and computes, and what neighbouring items have in common there.
#pragma once

#include "ir/loop_analyses.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Error.h>

namespace lambent::compiler {

// It can be taken out of its item, and run in pieces, in turns with those of other items.
class ItemLoop {
 public:
  // For each of the item's indices, a bit that says that a value may depend on it.
  using Sources = unsigned;
  static constexpr Sources all_sources = ~0U;

  // The item's last `dimensions` arguments are its indices, and its loops are in LCSSA and simplified form. Adds
  // instructions before the loop. The error says what stands in the way.
  static llvm::Expected<ItemLoop> of(llvm::Loop& loop, unsigned dimensions, LoopAnalyses& analyses);

  llvm::BasicBlock* before = nullptr;
  llvm::BasicBlock* body = nullptr;
  llvm::BasicBlock* after = nullptr;
  llvm::Value* steps = nullptr;  // an i64 that all items share
  // Variables other than those that advance evenly.
  llvm::SmallVector<llvm::PHINode*> carried;
  llvm::SmallVector<llvm::Instruction*> results;

  // Unless that is all_sources, the value follows from those indices and the step, whatever way the item took.
  Sources sources_of(const llvm::Value* value) const;
  bool is_counter(const llvm::Value* value) const { return counter_steps_.contains(value); }
  // The value of such a variable at an i64 step, from the values that `copy_of` gives for those before the loop.
  llvm::Value* emit_counter(llvm::IRBuilder<>& builder, const llvm::PHINode& counter, llvm::Value* step,
                            llvm::function_ref<llvm::Value*(llvm::Value*)> copy_of) const;

 private:
  void find_sources(llvm::Function& item, unsigned dimensions);

  llvm::DenseMap<const llvm::Value*, llvm::Value*> counter_steps_;
  llvm::DenseMap<const llvm::Value*, Sources> sources_;
};

// How often the loop runs, as an i64, if all its exits are at its end. Otherwise null.
const llvm::SCEV* steps_of(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

// Computes the number at the end of the loop's preheader. Null if that might trap.
llvm::Value* emit_before(const llvm::Loop& loop, const llvm::SCEV* number, llvm::ScalarEvolution& evolution);

}  // namespace lambent::compiler
