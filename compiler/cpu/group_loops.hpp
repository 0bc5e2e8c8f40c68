#pragma once

#include "cpu/loops.hpp"
#include "kernel/kernel.hpp"
#include "kernel/pass_runner.hpp"

namespace lambent::compiler::cpu {

// For an nd_range: runs one group after another. Each region between barriers becomes a loop over the group's items, so
// a barrier costs nothing but the values that live across it.
std::unique_ptr<Loops> make_group_loops(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
