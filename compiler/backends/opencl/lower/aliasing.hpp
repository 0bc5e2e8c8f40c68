#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

using Accesses = llvm::DenseSet<const llvm::Instruction*>;

// An OpenCL compiler assumes that accesses of different types never meet. In the IR they may: through unions and
// memcpy, and where the optimiser changed a type. Returns loads and stores that must be written as accesses to bytes,
// one of each pair that could otherwise be reordered wrongly.
Accesses find_punned_accesses(llvm::Function& function);

}  // namespace lambent::compiler::opencl
