#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// Evaluates `long double` maths calls on constants, which LLVM does not, and which <random> leaves in every
// real-valued distribution. Returns whether it found any.
bool fold_long_double(llvm::Function& function);

}  // namespace lambent::compiler
