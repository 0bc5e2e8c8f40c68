// What products and sweeps have in common: an item's loop runs in pieces, and its variables wait in tables.
#pragma once

#include "analysis/item_loop.hpp"
#include "backends/cpu/tiles/phase.hpp"
#include "backends/cpu/tiles/workspace.hpp"

namespace lambent::compiler::cpu {

// A place for each item of a tile.
struct Slot : LoopVariable {
  Table table = {};

  llvm::Value* address(Phase& phase, unsigned rows_down = 0) const;
};

llvm::SmallVector<Slot> slots_of(const ItemLoop& loop);

// Whether a launch can know the number of steps beforehand, and the slots fit tables.
bool can_detach(const ItemLoop& loop, llvm::ArrayRef<Slot> slots);

// For any box of the launch. It is 0 where that is not known after all, and means nothing if no item gets to the loop.
llvm::Value* emit_steps(FunctionBuilder& builder, const ItemLoop& loop, llvm::ArrayRef<llvm::Value*> parameters);

// All of the item, but with the loop's results taken from the slots.
std::unique_ptr<Row> make_last_phase(const TiledItem& item, Axes axes, const ItemLoop& loop,
                                     llvm::ArrayRef<Slot> slots);

}  // namespace lambent::compiler::cpu
