// Where each item's loop goes down a column, one vector would use a little of every row. All the items of a long row
// take a few steps in turn instead, so that memory is read along its rows.
#pragma once

#include "backends/cpu/tiles/detached_loop.hpp"

namespace lambent::compiler::cpu {

// Null if the loop is of another kind.
std::unique_ptr<Tiling> tile_sweep(const TiledItem& item, const ItemLoop& loop, LoopAnalyses& analyses);

}  // namespace lambent::compiler::cpu
