#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// For a plain range, writes the steps that tell a launch about how many operations an item makes.
void estimate_work(Kernel& kernel);

// About how many instructions a GPU has for it.
unsigned gpu_cost_of(const llvm::Instruction& instruction);

}  // namespace lambent::compiler
