// Matrix products, distances, and any other loop whose steps combine values that depend only on the item's row with
// values that depend only on its column. Each such value is computed once for a tile, and a block of items then takes
// its steps together, in registers. Every item still makes its own operations, in their order.
#pragma once

#include "backends/cpu/tiles/detached_loop.hpp"

namespace lambent::compiler::cpu {

// Null if the loop is of another kind.
std::unique_ptr<Tiling> tile_product(const TiledItem& item, const ItemLoop& loop);

}  // namespace lambent::compiler::cpu
