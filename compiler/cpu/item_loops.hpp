#pragma once

#include "kernel/kernel.hpp"

namespace lambent::compiler::cpu {

// Replaces the item by a detail::cpu_function: one loop for each dimension, the innermost marked as free of
// dependences.
llvm::Function& build_item_loops(Kernel& kernel);

}  // namespace lambent::compiler::cpu
