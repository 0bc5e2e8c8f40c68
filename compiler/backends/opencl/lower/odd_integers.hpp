#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Widens each integer to 8, 16 or 32 bits or a multiple of 64, with the added bits zero. Odd widths may appear only in
// arithmetic, comparisons, casts, phis and selects.
void widen_odd_integers(llvm::Function& function);

}  // namespace lambent::compiler::opencl
