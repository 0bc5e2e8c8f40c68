#pragma once

#include "backends/cpu/tiles/tiling.hpp"

namespace lambent::compiler::cpu {

// Runs a range of one dimension through the tiling of its unflattened item.
std::unique_ptr<Tiling> tile_flat_rows(llvm::Value& row_length, std::unique_ptr<Tiling> plane);

}  // namespace lambent::compiler::cpu
