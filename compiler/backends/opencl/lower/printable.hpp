#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lambent::compiler::opencl {

// Checks that lowering left only what source/ can write, so that a gap is an error message and never wrong code.
llvm::Error check_printable(const llvm::Function& function);

}  // namespace lambent::compiler::opencl
