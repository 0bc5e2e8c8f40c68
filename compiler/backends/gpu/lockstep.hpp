// Runs a function for several lanes of one thread, each instruction for all of them before the next. What does not
// differ between them is done once.
//
// Lanes nearly always agree on a test of their indices. Where they do not, and have written nothing yet, they start
// again one by one. At any other branch that may part them, each runs the rest by itself.
#pragma once

#include "backends/gpu/tile_builder.hpp"

#include <llvm/ADT/SetVector.h>

namespace lambent::compiler::gpu {

struct Lanes {
  unsigned count;
  llvm::SmallVector<llvm::Value*> arguments;  // those that differ do not matter
  // For an i32, which may be a constant. If a lane exists, so do those before it.
  llvm::function_ref<llvm::Value*(llvm::Value* lane)> exists;
  llvm::function_ref<llvm::Value*(unsigned argument, llvm::Value* lane)> own_argument;
  llvm::function_ref<void(llvm::Value* lane, llvm::Value* result)> take_result = nullptr;
};

class Lockstep {
 public:
  Lockstep(llvm::Function& function, llvm::ArrayRef<unsigned> differing_arguments);

  const llvm::LoopInfo& loops() const { return loops_; }
  bool covers(const llvm::BasicBlock* block) const { return together_.contains(block); }
  bool differs(const llvm::Value* value) const { return differing_.contains(value); }
  // Of each lane's own code.
  unsigned cost_of_lane() const;

  // Together if it can, and else one by one.
  void emit(StructuredBuilder& builder, const Lanes& lanes) const;
  // If all lanes exist, tries to run them together, and then sets the i1 `is_done`.
  void emit_together(StructuredBuilder& builder, const Lanes& lanes, llvm::AllocaInst* is_done) const;
  void emit_one_by_one(StructuredBuilder& builder, const Lanes& lanes) const;

 private:
  class Writer;

  void find_likely_agreements();
  void find_differences();
  void find_common_part();
  bool parts_at(const llvm::BasicBlock& block) const { return differs(block.getTerminator()); }

  llvm::Function& function_;
  llvm::SmallVector<unsigned> differing_arguments_;
  llvm::LoopInfo loops_;
  llvm::SmallPtrSet<const llvm::Value*, 8> likely_agreed_;
  llvm::SmallPtrSet<const llvm::Value*, 32> differing_, by_data_;
  llvm::SetVector<const llvm::BasicBlock*> together_;  // in reverse post-order
};

}  // namespace lambent::compiler::gpu
