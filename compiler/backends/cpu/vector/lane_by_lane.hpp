#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

// Runs an instruction for each active lane in turn. This is right for any instruction, and the last resort for all.
Parts emit_lane_by_lane(LaneBuilder& builder, const llvm::Instruction& instruction);

// Whether all lanes update one integer and ignore its value, so that one atomic can do it for them.
bool is_combinable_atomic(const llvm::Instruction& instruction, ShapeOf shape_of);
void emit_combined_atomic(LaneBuilder& builder, llvm::AtomicRMWInst& update);

}  // namespace lambent::compiler::cpu
