#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

// The control flow that the analyses here expect: two-way branches and one return. Loops are reducible and in LCSSA
// form, with a preheader, exits of their own, and one latch that does nothing but go back.
void normalize_control_flow(llvm::Function& function, PassRunner& passes);

// LLVM turns `long(int(x) + 1)` into a pair of shifts, which have no stride. This writes the conversions again.
void restore_extensions(llvm::Function& function);

}  // namespace lambent::compiler::cpu
