#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

// Into the second-level cache.
void emit_prefetch(llvm::IRBuilder<>& builder, llvm::Value* address);
bool is_prefetch(const llvm::Instruction& instruction);

// Fetches the lines that the lanes cover, if they are neighbours.
void emit_vector_prefetch(LaneBuilder& builder, const llvm::Instruction& prefetch);

}  // namespace lambent::compiler::cpu
