#pragma once

#include "backends/cpu/loops.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

// For a plain range: one loop for each dimension.
std::unique_ptr<Loops> make_item_loops(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
