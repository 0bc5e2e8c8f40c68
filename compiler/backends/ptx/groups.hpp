#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler::ptx {

// Turns the item's locals into shared memory, and its builtins into barriers and warp instructions.
void lower_groups(Kernel& kernel);

}  // namespace lambent::compiler::ptx
