// A GPU may run a plain range in tiles, a work-group for each, in which threads share out the items' work as suits
// memory. This is what a launch needs to know of that variant.
#pragma once

#include <lambent/detail/descriptor.hpp>

namespace lambent::detail {

enum class tile_kind : std::uint32_t {
  lockstep,  // each thread takes several items
  turned,    // likewise, and the threads lie along another dimension than the last
  staged,    // accesses pass through local memory
  product,   // blocks of items take a loop's steps together
  window,    // so do runs of neighbours, whose values slide from one to the next
  // In these a tile is a run of items, in row-major order, and all of its threads help with their loops.
  read_rows,     // which run along memory
  written_rows,  // likewise, with stores
  busy_rows,     // likewise, but each item's own part is the larger
  columns,       // which run across it
  joined_rows,   // each of which ends where the next item's begins
};

// After the kernel's own values.
enum tile_value : std::uint32_t {
  tile_first,  // of the first index; the others start at 0
  tile_ends,   // one for each of three indices
  tile_run_log2 = tile_ends + 3,
  tile_lead = tile_run_log2,  // without runs: by so many items the tiles start before the rows
  tile_value_count,
  // Only where one index is taken as two: the rows' length, and the first and the last item in those.
  tile_row_length = tile_value_count,
  tile_first_row,
  tile_first_column,
  tile_last_row,
  tile_last_column,
  unflattened_value_count,
};

// A group has `threads` work-items in its last dimension. The groups' dimensions are the items', with `down` and
// `across` moved to the end, or for runs just one.
struct gpu_tiles {
  tile_kind kind;
  std::uint32_t dimensions;    // of the items: 2 where one index is taken as two
  std::uint32_t down, across;  // `down` counts only in three dimensions
  std::int64_t threads;
  std::int64_t extents[3];
  std::int64_t local_bytes;
  std::int64_t shortest_run;  // the longest has an item for each thread
  std::int64_t chunk_steps;   // that the items of a run take at a time, in all
  // Numbers that follow from the values, each as a step of `numbers`, or -1.
  table<footprint_step> numbers;
  std::int64_t row_length;
  std::int64_t loop_steps;
  std::int64_t run_array, run_stride;  // for joined rows: an array that they run through, and by how many bytes a step
  std::int64_t shortest_row;           // with a row_length, what that must reach
  std::int64_t index_limit;            // and what the end of the last row must not pass
  // The offset at which the first item stores, in that array, if each of its neighbours stores the next so many bytes.
  std::int64_t first_store, stored_array, stored_size;

  bool has_runs() const { return kind >= tile_kind::read_rows; }
  std::uint32_t group_dimensions() const { return has_runs() ? 1 : dimensions; }
  // Where the groups have this dimension of the items.
  std::uint32_t place_of(std::uint32_t dimension) const {
    return dimension == across ? dimensions - 1 : dimensions == 3 && dimension == down ? 1 : 0;
  }
};

}  // namespace lambent::detail
