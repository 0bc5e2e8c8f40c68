// x86 has no vector integer division, but doubles divide integers exactly, and never trap in an inactive lane.
#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

// False for a division that LLVM turns into shifts or multiplications.
bool is_slow_division(const llvm::Instruction& instruction);

Parts emit_division(LaneBuilder& builder, const llvm::Instruction& division);

}  // namespace lambent::compiler::cpu
