#include "matrices.hpp"

#include <bit>

namespace bigmul {
namespace {

// Sees each matrix as `pieces` runs of `width` words, and fills place i with the piece from place i * step modulo
// pieces - 1; the first and the last stay. That splits into cycles, and an item carries one column round one cycle.
void permute_pieces(const lm::buffer<Word>& matrices, int pieces, int width, int step) {
  const int count = int(matrices.size()) / (pieces * width);
  // A step of 2 or pieces / 2 rotates the bits of an index, so the least of each cycle is odd and in the first half.
  lm::parallel_for(lm::range{count, pieces / 4, width}, [=](int matrix, int candidate, int column) {
    auto source_of = [&](int place) {
      const int product = place * step;
      return (product & (pieces - 1)) + (product >> std::countr_zero(unsigned(pieces)));
    };
    const int leader = 2 * candidate + 1;
    for (int place = source_of(leader); place != leader; place = source_of(place)) {
      if (place < leader) return;
    }

    auto at = [&](int place) -> Word& { return matrices[(matrix * pieces + place) * width + column]; };
    const Word displaced = at(leader);
    int place = leader;
    for (; source_of(place) != leader; place = source_of(place)) at(place) = at(source_of(place));
    at(place) = displaced;
  });
}

// A group swaps a tile with its mirror image. Both go through local memory, so that all global accesses run along rows.
void transpose_squares(const lm::buffer<Word>& squares, int side) {
  constexpr int tile = min_extent, band = 8;
  const int count = int(squares.size()) / (side * side);
  const lm::nd_range tiles{lm::range{count, side / tile * band, side}, lm::range{1, band, tile}};
  lm::parallel_for(tiles, [=](lm::item<3, 1, band, tile> it) {
    const int top = int(it.group_id(1)) * tile, left = int(it.group_id(2)) * tile, x = it.local_id(2);
    if (left < top) return;
    auto at = [&](int row, int column) -> Word& { return squares[(int(it.group_id(0)) * side + row) * side + column]; };

    auto& upper = it.local<Word[tile][tile + 1]>();  // the spare column spreads a column over all memory banks
    auto& lower = it.local<Word[tile][tile + 1]>();
    for (int first = 0; first < tile; first += band) {
      const int y = first + it.local_id(1);
      upper[y][x] = at(top + y, left + x);
      lower[y][x] = at(left + y, top + x);
    }
    it.barrier();
    for (int first = 0; first < tile; first += band) {
      const int y = first + it.local_id(1);
      at(top + y, left + x) = lower[x][y];
      if (left != top) at(left + y, top + x) = upper[x][y];
    }
  });
}

}  // namespace

void permute_to_half_width(const lm::buffer<Word>& matrices, int rows, int columns) {
  permute_pieces(matrices, 2 * rows, columns / 2, 2);
}

void permute_to_double_width(const lm::buffer<Word>& matrices, int rows, int columns) {
  permute_pieces(matrices, rows, columns, rows / 2);
}

// An oblong is two squares, which the permutations move from side by side to one above the other, and back.
void transpose(const lm::buffer<Word>& matrices, int rows, int columns) {
  if (columns > rows) permute_to_half_width(matrices, rows, columns);
  transpose_squares(matrices, std::min(rows, columns));
  if (rows > columns) permute_to_double_width(matrices, rows, columns);
}

}  // namespace bigmul
