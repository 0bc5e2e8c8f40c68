// Values with a stride stay scalars: their lane 0 says all about them.
#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

// The base of an instruction whose shape is linear.
llvm::Value* emit_base(LaneBuilder& builder, const llvm::Instruction& instruction);

struct CheckedBase {
  llvm::Value* base;
  llvm::Value* holds;  // whether the active lanes do follow the stride; null if that is certain
};

// For a value whose shape is linear or likely.
CheckedBase emit_checked_base(LaneBuilder& builder, llvm::Value& value);

}  // namespace lambent::compiler::cpu
