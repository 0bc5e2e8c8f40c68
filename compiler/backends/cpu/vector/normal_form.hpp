#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

// The control flow that the analyses here expect: two-way branches and one return. Loops are reducible and in LCSSA
// form, with a preheader, exits of their own, and one latch that does nothing but go back.
void normalize_control_flow(llvm::Function& function, PassRunner& passes);

}  // namespace lambent::compiler::cpu
