#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Spells out the floating-point intrinsics that are not in math_functions.hpp, apart from fmuladd and powi. Since the
// source forbids contraction, it also fuses the products and sums whose `contract` flags allow it.
void expand_float_intrinsics(llvm::Function& function);

}  // namespace lambent::compiler::opencl
