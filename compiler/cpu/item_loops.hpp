#pragma once

#include "cpu/loops.hpp"
#include "kernel/kernel.hpp"
#include "kernel/pass_runner.hpp"

namespace lambent::compiler::cpu {

// For a plain range: one loop for each dimension.
std::unique_ptr<Loops> make_item_loops(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
