#pragma once

#include <llvm/IR/Module.h>

namespace lambent::compiler {

// An array such as `extern double table[]` is no more than an address. This gives the host a constant that holds it,
// and has the kernel follow that like any pointer.
void point_to_unsized_globals(llvm::Function& entry, llvm::Module& host);

}  // namespace lambent::compiler
