#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

// Replaces calls by the code in library/cpu_math.cpp, which is then vectorised with the rest. It needs fused
// multiply-add. Against libmvec, that saves spilling every vector register around each call.
void inline_own_math(llvm::Function& function, PassRunner& passes);

// The C library's gamma functions err by up to 5 ULP, so the calls that are left go to those of the next wider type.
void widen_gamma_calls(llvm::Function& function);

}  // namespace lambent::compiler::cpu
