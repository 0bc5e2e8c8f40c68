#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>

namespace lambent::compiler {

// LLVM keeps a private array that is both written and read, and all that goes into it, even if the values lead nowhere
// but back into such arrays. This takes those out of a dry run. `cut` removes a function's dead code.
void remove_idle_variables(llvm::Function& item, llvm::function_ref<void(llvm::Function&)> cut);

}  // namespace lambent::compiler
