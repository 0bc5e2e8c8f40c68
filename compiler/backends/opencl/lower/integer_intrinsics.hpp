#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Spells out the integer intrinsics for which OpenCL C has no function, or none of that width. Those that remain are
// min, max, abs, ctpop, ctlz, saturating sums and differences, and fshl as a rotation, on OpenCL C's own types.
void expand_integer_intrinsics(llvm::Function& function);

}  // namespace lambent::compiler::opencl
