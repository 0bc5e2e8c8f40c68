// What the compiler, its kernel for tensor cores and the runtime agree on. That kernel is built without the standard
// library, so this includes nothing.
#pragma once

namespace lambent::detail::tensor {

// Of a factor's elements.
enum format : int { halves, bfloat16s, bytes, floats, doubles };

constexpr int size_of(format elements) {
  return elements == bytes ? 1 : elements == floats ? 4 : elements == doubles ? 8 : 2;
}
constexpr int sum_size_of(format elements) { return elements == doubles ? 8 : 4; }

// A tile's rows come from one factor and its columns from the other: each has a `line` of terms for one of those.
inline constexpr int rows = 0, columns = 1;

// How a factor gets into local memory.
enum supply : int {
  evaluated,  // by its function
  copied,     // by the card, while the threads go on
  shifted,    // through registers, since its runs do not start at multiples of 16 bytes
};

// A kernel's 64-bit values after its own. Those that have two are for each side.
enum value : int {
  first_row,  // of the user's range, where a launch has a part of it
  lines,
  terms = lines + 2,
  width,   // of a tile
  stages,  // in local memory
  splits,  // so many groups of a cluster share out one tile's terms
  mates,   // or so many have the same columns, and fetch them together
  // A `supply`. Unless that is `evaluated`, also the factor's first element, and the bytes between its runs.
  supplies,
  address = supplies + 2,
  pitch = address + 2,
  // On sm_90: the lines that the copy engine brings for a stage, and how many of those at once.
  fetched = pitch + 2,
  box = fetched + 2,
  value_count = box + 2,
};

inline constexpr int tile_rows = 128, narrowest_tile = 64;
inline constexpr int multiplying_threads = 256, fetching_threads = 128,
                     threads = multiplying_threads + fetching_threads;
// A stage has this much of each line.
inline constexpr int line_bytes = 128;
inline constexpr int most_stages = 8, stage_alignment = 1024, barrier_bytes = 8;
// A warp hands its sums to the last step in pieces, through local memory. There a lane gets 8 sums of each of two rows.
struct piece_shape {
  int lanes_in_row;

  constexpr int rows() const { return 64 / lanes_in_row; }
  constexpr int columns() const { return 8 * lanes_in_row; }
  // With gaps that keep the writers in different banks, and the readers.
  constexpr int place_of(int row, int column) const {
    return row * (columns() + lanes_in_row) + column + column / 32 * 4;
  }
};
inline constexpr int piece_places = 576;

constexpr bool has_wgmma(format elements, bool is_hopper) { return is_hopper && size_of(elements) <= 2; }
// Longer rows make for fewer accesses.
constexpr piece_shape pieces_for(format elements, bool is_hopper) { return {has_wgmma(elements, is_hopper) ? 8 : 4}; }
// Only wgmma needs no registers for its factors.
constexpr int widest_tile(format elements, bool is_hopper) {
  return elements == doubles ? 64 : has_wgmma(elements, is_hopper) ? 256 : 128;
}
// A warp reads floats of one term at a time, which lie in different banks as they are.
constexpr bool is_shuffled(format elements, bool lies_along_terms) { return elements != floats || lies_along_terms; }
constexpr int stage_bytes(int tile_width) { return (tile_rows + tile_width) * line_bytes; }
constexpr int piece_bytes(int sum_size) { return piece_places * sum_size; }
constexpr int bytes_beside_stages(int sum_size) {
  return stage_alignment + multiplying_threads / 32 * piece_bytes(sum_size) + 2 * most_stages * barrier_bytes;
}

// On sm_90 the last parameter describes both factors to the copy engine.
inline constexpr int map_bytes = 128, map_alignment = 64;

}  // namespace lambent::detail::tensor
