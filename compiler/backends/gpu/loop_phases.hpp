// The parts of an item whose loop a tile takes over: what comes before that loop, its steps, and the item without it.
#pragma once

#include "analysis/item_loop.hpp"
#include "ir/item_copy.hpp"

namespace lambent::compiler::gpu {

// It makes no stores, and returns whether the item gets to the loop, and then these values.
llvm::Function& copy_up_to_loop(const ItemLoop& loop, llvm::ArrayRef<llvm::Value*> wanted);

// It takes a further parameter for each variable, which stands for what the loop would leave in it.
llvm::Function& copy_without_loop(const ItemLoop& loop, llvm::ArrayRef<LoopVariable> variables);

// Gives the loop's values at a step, for the item with these arguments.
Recomputation at_step(llvm::IRBuilderBase& builder, const ItemLoop& loop, llvm::Value* step,
                      llvm::SmallVector<llvm::Value*> arguments);

// Takes one item through a step. `known` has its operands that `shared` cannot give, and `slots` its variables.
void emit_own_work(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Instruction*> own,
                   llvm::ArrayRef<LoopVariable> variables, llvm::ArrayRef<llvm::AllocaInst*> slots,
                   llvm::DenseMap<const llvm::Value*, llvm::Value*> known, Recomputation& shared);

}  // namespace lambent::compiler::gpu
