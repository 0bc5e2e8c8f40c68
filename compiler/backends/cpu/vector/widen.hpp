#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "backends/cpu/vector/vector_unit.hpp"

namespace lambent::compiler::cpu {

// Builds a function that runs width.items() consecutive items, given the arguments of the first. If `is_partial` it
// takes one more, an i32 that says how many of them exist: at least one.
llvm::Function& widen(const Divergence& shapes, VectorUnit unit, Width width, bool is_partial);

}  // namespace lambent::compiler::cpu
