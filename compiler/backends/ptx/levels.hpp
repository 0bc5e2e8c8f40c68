// Code for later cards, which have more instructions.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::ptx {

// The first has independent thread scheduling, which locks and ordered atomics rely on. Code for the last runs on no
// later card.
enum class Level : unsigned { sm_70 = 70, sm_80 = 80, sm_90 = 90 };

// Makes the choices that detail/hints.hpp leaves to a back end. Returns whether there were any.
bool choose_code_for(Level level, llvm::Function& function);

}  // namespace lambent::compiler::ptx
