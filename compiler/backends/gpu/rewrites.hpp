// Each of these either makes the candidate a kernel over tiles, or returns false and leaves it doing what it did.
#pragma once

#include "backends/gpu/tile_builder.hpp"

namespace lambent::compiler::gpu {

// Matrix products, distances, and any loop whose steps combine values of the item's row with values of its column.
// Those are computed once for a tile, and each thread takes a block of items through the steps, in registers.
bool tile_product(Candidate& candidate);

// Filters along a line, whose items read what their neighbours do at other steps. A tile computes those values once,
// and each thread takes neighbouring items through the steps, in registers.
bool slide_window(Candidate& candidate);
// Whether it has such a loop, but with bounds that stop at the line's ends.
bool has_clipped_window(const Kernel& kernel);

// Loops that run along memory while neighbouring items lie far apart, and long loops of few items. All of a group's
// threads make the loads, the stores and whatever else needs no earlier step. An item's own thread does the rest.
bool spread_loops(Candidate& candidate);

// Loads that run along another dimension than the stores pass through a table.
bool transpose_loads(Candidate& candidate);

// The members of neighbouring items' structs move between memory and a table word by word.
bool stage_structs(Candidate& candidate);

// A thread runs several items in lockstep, so that their loads are under way together, and those that they share are
// made once. Without `if_shared`, only OpenCL takes one that shares nothing, since PTX has its own way.
bool take_several_items(Candidate& candidate, bool if_shared);

}  // namespace lambent::compiler::gpu
