// What both kinds of warp know: which tiles their group has, and how the factors pass through its local memory.
#pragma once

#include "tensor_instructions.hpp"

#include <lambent/detail/tensor_product.hpp>

namespace tensor = lambent::detail::tensor;

// The plugin supplies these: see backends/ptx/tensor_product.cpp. The first four become constants.
extern "C" {
[[gnu::const]] int lambent_format();
[[gnu::const]] bool lambent_runs_along_terms(int side);
[[gnu::const]] bool lambent_only_loads(int side);
[[gnu::const]] int lambent_finish_run();  // so many neighbouring sums make one wide store
[[gnu::const]] Long lambent_value(int which);
[[gnu::const]] Long lambent_maps();
Long lambent_element(int side, int line, int term);
// For a lane's sums of one piece, the first of which is at this place in the product, and at that address.
void lambent_finish(int row, int column, Address sums);
// Asks the second cache for what that will read.
void lambent_prefetch(int row, int column);
void lambent_start_product(void* sums, int width, Long of_rows, Long of_columns);
extern __attribute__((address_space(3))) char lambent_local_memory[];
}

namespace {

inline int value_of(int which) { return static_cast<int>(lambent_value(which)); }
inline int least(int a, int b) { return a < b ? a : b; }
inline int most(int a, int b) { return a > b ? a : b; }
inline int pieces_of(int count, int size) { return static_cast<int>((Word(count) + size - 1) / size); }

// Format is one of those that have its size.
template <tensor::format Format, class SumType, class RegisterType, bool IsHopper>
struct Kind {
  using Sum = SumType;
  using Register = RegisterType;  // that holds elements
  static constexpr bool is_hopper = IsHopper;
  static constexpr int size = tensor::size_of(Format), depth = tensor::line_bytes / size;
  static constexpr tensor::piece_shape piece = tensor::pieces_for(Format, IsHopper);
  static constexpr int widest = tensor::widest_tile(Format, IsHopper);

  static int splits() { return IsHopper ? value_of(tensor::splits) : 1; }
  static int mates() { return IsHopper ? value_of(tensor::mates) : 1; }
  static int rank() { return IsHopper ? rank_in_cluster() : 0; }

  // A stage lies as the factor's memory does, but tensor cores cannot transpose bytes.
  static bool lies_along_terms(int side) { return size == 1 || lambent_runs_along_terms(side); }

  // A factor's part of a stage is runs of 128 bytes, as many as it has lines. Their pieces of 16 bytes are shuffled, so
  // that those of 8 runs lie in all the banks.
  static Address place_in_run(int side, Word run, Word byte) {
    return run * tensor::line_bytes +
           (tensor::is_shuffled(Format, lies_along_terms(side)) ? byte ^ (run % 8 * 16) : byte);
  }
  static Address place_of(int side, Word line, Word term) {
    return lies_along_terms(side) ? place_in_run(side, line, term * size)
                                  : place_in_run(side, line / depth * depth + term, line % depth * size);
  }
};

struct Tile {
  int first_line[2];
  int first_term, blocks;  // each block fills a stage
};

// The groups stay until all tiles are done. Those that run together have a square of them, to share the second cache.
template <class Kind>
void for_each_tile(const auto& body) {
  constexpr int rows_of_band = 2048;
  const int splits = Kind::splits(), mates = Kind::mates(), width = value_of(tensor::width);
  const Word down = pieces_of(value_of(tensor::lines + tensor::rows), tensor::tile_rows * mates);
  const Word across = pieces_of(value_of(tensor::lines + tensor::columns), width);
  const Word band = rows_of_band / tensor::tile_rows / mates, cluster = splits * mates;
  const int blocks = pieces_of(value_of(tensor::terms), Kind::depth), share = pieces_of(blocks, splits);
  const int first_block = least(Kind::rank() % splits * share, blocks);
#pragma nounroll
  for (Word number = group_number() / cluster; number < down * across; number += group_count() / cluster) {
    const Word top = number / (band * across) * band, in_band = number - top * across;
    const Word height = least(int(band), int(down - top));
    body(Tile{{int((top + in_band % height) * mates + Kind::rank() % mates) * tensor::tile_rows,
               int(in_band / height) * width},
              first_block * Kind::depth,
              least(share, blocks - first_block)});
  }
}

inline Address start_of_memory() {
  const auto start = static_cast<Address>(reinterpret_cast<Long>(lambent_local_memory));
  return (start + tensor::stage_alignment - 1) & -tensor::stage_alignment;
}

inline Address end_of_stages() {
  return start_of_memory() + value_of(tensor::stages) * tensor::stage_bytes(value_of(tensor::width));
}

// A thread's place in the ring of stages. Each has a barrier that says when it is full, and one for when it is free.
struct Ring {
  int stage = 0;
  Word parity = 0;

  Address full() const { return end_of_stages() + 2 * stage * tensor::barrier_bytes; }
  Address free() const { return full() + tensor::barrier_bytes; }
  Address part_of(int side) const {
    return start_of_memory() + stage * tensor::stage_bytes(value_of(tensor::width)) +
           side * tensor::tile_rows * tensor::line_bytes;
  }
  void advance() {
    const bool wraps = ++stage == value_of(tensor::stages);
    stage = wraps ? 0 : stage;
    parity ^= Word{wraps};
  }
};

}  // namespace
