#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// Header-only libraries choose SSE and AVX code because the host has it. Most such intrinsics are already portable
// vector IR. This rewrites the common rest, and the one-instruction assembly of Eigen and Random123, as portable IR.
// What it does not know stays, for validation to report.
void lower_x86(llvm::Function& function);

}  // namespace lambent::compiler
