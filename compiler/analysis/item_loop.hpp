// A loop in which an item only reads and computes, and what neighbouring items have in common there.
#pragma once

#include "ir/loop_analyses.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Error.h>

namespace lambent::compiler {

// The variables of a loop that advance evenly.
class Counters {
 public:
  Counters() = default;
  // Adds instructions before the loop.
  Counters(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

  bool contains(const llvm::Value* value) const { return parts_.contains(value); }
  // Its first value and its stride, which are known before the loop.
  std::array<llvm::Value*, 2> parts_of(const llvm::Value* counter) const { return parts_.at(counter); }
  // Its value at a step, from the values that `copy_of` gives for those.
  llvm::Value* emit(llvm::IRBuilderBase& builder, const llvm::Value* counter, llvm::Value* step,
                    llvm::function_ref<llvm::Value*(llvm::Value*)> copy_of) const;

 private:
  llvm::DenseMap<const llvm::Value*, std::array<llvm::Value*, 2>> parts_;
};

// What an item must keep while its loop waits.
struct LoopVariable {
  llvm::Value* first;    // before the loop, or null
  llvm::Value* in_loop;  // what a step starts from, or null
  llvm::Value* last;     // what a step leaves, or null

  llvm::Type* type() const { return (in_loop ? in_loop : last)->getType(); }
};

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
  Counters counters;
  llvm::SmallVector<llvm::PHINode*> carried;  // its other variables
  llvm::SmallVector<llvm::Instruction*> results;

  bool computes(const llvm::Value* value) const {
    return llvm::isa<llvm::Instruction>(value) && llvm::cast<llvm::Instruction>(value)->getParent() == body;
  }
  // Unless that is all_sources, the value follows from those indices and the step, whatever way the item took.
  Sources sources_of(const llvm::Value* value) const;
  // One for each that the loop carries, and each other result.
  llvm::SmallVector<LoopVariable> variables() const;

 private:
  void find_sources(llvm::Function& item, unsigned dimensions);

  llvm::DenseMap<const llvm::Value*, Sources> sources_;
};

// Whether its value follows from its operands, and from what memory holds.
bool follows_from_operands(const llvm::Instruction& instruction);

// How often the loop runs, as an i64, if all its exits are at its end. Otherwise null.
const llvm::SCEV* steps_of(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

// Computes the number at the end of the loop's preheader. Null if that might trap.
llvm::Value* emit_before(const llvm::Loop& loop, const llvm::SCEV* number, llvm::ScalarEvolution& evolution);

}  // namespace lambent::compiler
