#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// As lower_x86, for the NEON code that header-only libraries choose on AArch64.
void lower_neon(llvm::Function& function);

}  // namespace lambent::compiler
