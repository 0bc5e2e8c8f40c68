// Makes the parts of the standard library that are not in its headers, or that recurse, usable in kernels.
#pragma once

#include <llvm/IR/Module.h>

namespace lambent::compiler {

// Definitions of C library and compiler support functions, from library/. Bodies load on demand.
std::unique_ptr<llvm::Module> load_standard_library(const llvm::Module& host);

// On a freshly imported function: turns operations that the library supplies into calls, and std::sort into its
// fallback, which needs no recursion.
void substitute_standard_library(llvm::Function& function);

// On a function with its callees inlined: if it is one whose recursion is known to be shallow, inlines it into itself.
bool unroll_standard_recursion(llvm::Function& function);

}  // namespace lambent::compiler
