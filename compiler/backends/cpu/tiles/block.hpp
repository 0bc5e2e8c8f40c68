// The innermost loop of a product, and the values that it is given.
#pragma once

#include "backends/cpu/tiles/detached_loop.hpp"
#include "backends/cpu/tiles/stage.hpp"
#include "ir/item_copy.hpp"

namespace lambent::compiler::cpu {

// Computes, for the step at `place` in a phase's piece, values that do not have all sources.
Recomputation shared_values(const ItemLoop& loop, Phase& phase, llvm::Value* place);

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
