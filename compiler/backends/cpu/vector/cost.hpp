#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "backends/cpu/vector/vector_unit.hpp"

namespace lambent::compiler::cpu {

// Cycles for `lanes` items, each way.
struct Cost {
  double scalar = 0;
  double vector = 0;
  const char* why_slow = nullptr;  // if the vector form handles lanes one at a time
};

Cost cost_of(const llvm::Instruction& instruction, const Divergence& shapes, VectorUnit unit, unsigned lanes);

// For one item, of a function in normal form that runs as it stands. It may have vectors of its own.
double cycles_alone(llvm::Function& function, VectorUnit unit);

// Whether the source calls the branch to it unlikely.
bool is_rare(const llvm::BasicBlock& block);

// How often a block runs for each item, as a guess.
double frequency_of(const llvm::BasicBlock& block, const Schedule& schedule);

}  // namespace lambent::compiler::cpu
