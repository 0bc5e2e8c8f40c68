// Items are independent, so a GPU's threads may share out their work in any way. Where one thread for each item would
// read across memory, or read what its neighbours read too, this makes a kernel over work-groups that does better.
// Every item still makes its own operations, in their order. Both PTX and OpenCL take the result.
#pragma once

#include "backends/report.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

#include <lambent/detail/tiles.hpp>

namespace lambent::compiler::gpu {

struct TilePlan : detail::gpu_tiles {
  std::vector<detail::footprint_step> steps;  // of its `numbers`
};

struct TiledKernel {
  Kernel kernel;
  TilePlan plan = {};
  std::uint32_t guard = 0;  // of detail::variant_guard
};

// Empty if nothing would be gained. `report` says what was done, or what has kept a likely kernel from it.
std::optional<TiledKernel> tile(const Kernel& kernel, PassRunner& passes, Report& report);

}  // namespace lambent::compiler::gpu
