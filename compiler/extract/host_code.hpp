#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// Stands where a `try` block could have caught an exception, for validation to find if the code is live.
inline constexpr llvm::StringLiteral catch_marker = "lambent.catch";

// Removes from a freshly imported function all that serves only the host: unwinding, instrumentation, hints that vary
// with the optimisation level, and the bookkeeping of buffers. What is left is the same at -O0 and at -O3.
void strip_host_code(llvm::Function& function);

// At -O1 Clang forbids unrolling any loop, in the same words as `#pragma nounroll`. Private arrays would then stay out
// of registers.
void allow_unrolling(llvm::Function& function);

// Names computed values after the variables that they are assigned to, before those variables dissolve.
void keep_variable_names(llvm::Function& function);

}  // namespace lambent::compiler
