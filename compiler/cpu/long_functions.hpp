// Moves stretches of a very long function into functions of their own. LLVM's code generator takes time quadratic in a
// function's length, and beside a stretch of many hundred instructions a call costs little.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

void split_if_long(llvm::Function& function);

}  // namespace lambent::compiler::cpu
