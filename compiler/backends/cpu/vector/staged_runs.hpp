// Where each item's loop runs along a row of its own, a vector's lanes lie far apart at every step. A piece of each
// row is then transposed into a private array, or out of one, and the loop uses that.
#pragma once

#include "backends/cpu/vector/divergence.hpp"

namespace lambent::compiler::cpu {

// Rewrites the function, whose private arrays have been laid out. Returns the bytes that this adds for each lane.
// Unless that is 0, the shapes and the normal form are lost.
std::uint64_t stage_runs(const Divergence& shapes);

}  // namespace lambent::compiler::cpu
