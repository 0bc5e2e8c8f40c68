// Transposes, and whatever else walks some array across its rows. The vectors lie along the dimension that suits the
// stores, and loads that lie along another are transposed into the workspace first.
#pragma once

#include "backends/cpu/tiles/phase.hpp"

namespace lambent::compiler::cpu {

// Null if the last dimension suits the item best as it is.
std::unique_ptr<Tiling> tile_permutation(const TiledItem& item);

}  // namespace lambent::compiler::cpu
