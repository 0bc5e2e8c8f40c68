// The vector form of one instruction.
#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

enum class Method {
  omitted,  // a hint that holds only for one item
  scalar,
  elementwise,
  access,
  division,
  library_call,
  combined_atomic,
  prefetch,
  transposition,
  lane_by_lane,
};

// For anything but a phi or a terminator.
Method method_for(const llvm::Instruction& instruction, ShapeOf shape_of);

// Whether its vector form would go wrong if no lane were active.
bool needs_an_active_lane(const llvm::Instruction& instruction, ShapeOf shape_of);

void emit_operation(LaneBuilder& builder, llvm::Instruction& instruction);

}  // namespace lambent::compiler::cpu
