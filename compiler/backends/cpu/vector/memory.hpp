// Loads and stores. An inactive lane never touches memory, except to read between two elements that are in use.
#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

enum class AccessPattern {
  one_address,   // a scalar access
  contiguous,    // forwards or backwards
  interleaved,   // a field of consecutive small structures: whole vectors, and shuffles
  scattered,     // gathers and scatters
  lane_by_lane,  // no vector instruction moves this type, or the access is atomic or volatile
};

// Where the address has only a likely stride, this is the pattern for the vectors that follow it.
AccessPattern pattern_of(const llvm::Instruction& access, ShapeOf shape_of);

// Whether it is a load or a store, and takes a gather or a scatter.
bool is_scattered(const llvm::Instruction& instruction, ShapeOf shape_of);
// Whether it is a load or a store that takes the lanes along memory.
bool moves_along_memory(const llvm::Instruction& instruction, ShapeOf shape_of);
bool is_vector_element(const llvm::Type& type);

// An access at one address needs at least one active lane.
Parts emit_access(LaneBuilder& builder, llvm::Instruction& access);

}  // namespace lambent::compiler::cpu
