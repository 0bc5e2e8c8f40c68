// The operations of lambent/detail/builtins.hpp, as they stand in a kernel's IR.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

enum class Builtin {
  none,
  // Gone once the kernel is flattened:
  launch_value,
  local,
  exchange,
  // Left to the back ends:
  barrier,
  read_counter,
  sub_group_size,
  sub_group_barrier,
  shuffle,
  ballot,
};

Builtin builtin_of(const llvm::Function& function);
Builtin builtin_of(const llvm::Instruction& instruction);
llvm::SmallVector<llvm::CallInst*> calls_of(Builtin builtin, llvm::Function& function);

// If `function` is a builtin, says what memory it touches and whether items must reach it together.
void describe_builtin(llvm::Function& function);

llvm::CallInst* emit_barrier(llvm::IRBuilderBase& builder);

// For devices whose sub-groups are single items, and that have no pass counter. Returns whether there was anything but
// barriers.
bool lower_to_single_lanes(llvm::Function& item);

}  // namespace lambent::compiler
