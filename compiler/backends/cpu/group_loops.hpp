#pragma once

#include "backends/cpu/loops.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

// For an nd_range: runs one group after another. Each region between barriers becomes a loop over the group's items, so
// a barrier costs nothing but the values that live across it.
std::unique_ptr<Loops> make_group_loops(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler::cpu
