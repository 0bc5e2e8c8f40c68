// The innermost loop of a product, and the values that it is given.
#pragma once

#include "backends/cpu/tiles/detached_loop.hpp"
#include "backends/cpu/tiles/stage.hpp"

namespace lambent::compiler::cpu {

// Computes, for the step at `place` in a phase's piece, values that do not have all sources.
class SharedValues {
 public:
  SharedValues(const ItemLoop& loop, Phase& phase, llvm::Value* place)
      : loop_(loop), phase_(phase), step_(phase.CreateAdd(phase.get(Phase::first_step), place)) {}

  llvm::Value* operator()(llvm::Value* original);

 private:
  const ItemLoop& loop_;
  Phase& phase_;
  llvm::Value* step_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> copies_;
};

struct StagedValue {
  llvm::Value* value;
  bool of_row;  // or else of a column
  Table table;
  Stage stage;
};

// A phase in which `rows` items of one column take a piece's steps together. `work` is what each does at a step.
llvm::Function& make_block(const TiledItem& item, Axes axes, const ItemLoop& loop,
                           llvm::ArrayRef<llvm::Instruction*> work, llvm::ArrayRef<Slot> slots,
                           llvm::ArrayRef<StagedValue> staged_values, unsigned rows);

}  // namespace lambent::compiler::cpu
