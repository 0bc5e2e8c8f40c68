// Atomic updates for which a device has no instruction.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

// Replaces the `type` at `place` with change(old), and returns the old value. If that changes nothing and the order is
// relaxed, it does not write. The builder must stand before an instruction, where it is left.
llvm::Value* emit_atomic_loop(llvm::IRBuilderBase& builder, llvm::Value* place, llvm::Type* type,
                              llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope,
                              llvm::function_ref<llvm::Value*(llvm::Value* old)> change);

// The lesser or the greater of two floats, where a NaN loses. It works on their bits, so that no fast-math option
// reaches it.
llvm::Value* emit_extreme(llvm::IRBuilderBase& builder, bool is_least, llvm::Value* some, llvm::Value* other);

// Turns atomic minima and maxima of floats into such loops. Most candidates lose, so few items contend.
void expand_atomic_extremes(llvm::Function& function);

}  // namespace lambent::compiler
