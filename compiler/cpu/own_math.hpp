#pragma once

#include "kernel/pass_runner.hpp"

namespace lambent::compiler::cpu {

// Replaces calls by the code in library/cpu_math.cpp, which is then vectorised with the rest. It needs fused
// multiply-add. Against libmvec, that saves spilling every vector register around each call.
void inline_own_math(llvm::Function& function, PassRunner& passes);

}  // namespace lambent::compiler::cpu
