// Conway's Game of Life on a torus. A step is recorded once and replayed, which saves most of the cost of each launch.
// Usage: scripts/run examples/game_of_life.cpp [SIDE]
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

namespace lm = lambent;

using Cell = std::uint8_t;
constexpr int generations = 200;

Cell next_state(const Cell* board, int side, int y, int x) {
  const int left = (x == 0 ? side : x) - 1, right = x == side - 1 ? 0 : x + 1;
  const int above = (y == 0 ? side : y) - 1, below = y == side - 1 ? 0 : y + 1;
  auto three_in = [&](int row) { return board[row * side + left] + board[row * side + x] + board[row * side + right]; };
  const int alive = three_in(above) + three_in(y) + three_in(below);  // the cell itself included
  return alive == 4 ? board[y * side + x] : alive == 3;
}

int main(int argc, char** argv) try {
  const int side = example::size_argument(argc, argv, "the side of the board", 1024, 16384);
  std::vector<Cell> cells(side * side);
  std::ranges::generate(cells, [random = std::minstd_rand()]() mutable { return random() % 3 == 0; });

  lm::queue& queue = lm::default_queue();
  const lm::buffer<Cell, 2> board(cells, side, side), spare(side, side);
  auto advance = [&](const lm::buffer<Cell, 2>& from, const lm::buffer<Cell, 2>& to) {
    lm::parallel_for(queue, lm::range{side, side},
                     [=](int y, int x) { to(y, x) = next_state(from.data(), side, y, x); });
  };
  // A recording fixes which buffer is which, so one pass goes there and back.
  lm::graph two_generations = lm::record(queue, [&] {
    advance(board, spare);
    advance(spare, board);
  });
  const double time = example::milliseconds([&] { two_generations.run(generations / 2).wait(); });

  std::vector<Cell> next(cells.size());
  for (int generation = 0; generation < generations; ++generation) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) next[y * side + x] = next_state(cells.data(), side, y, x);
    }
    cells.swap(next);
  }
  example::check(board.to_vector() == cells, "the board differs from a plain loop's");
  std::printf("%td cells are alive after %d generations, which took %.1f ms on %s\n", std::ranges::count(cells, 1),
              generations, time, queue.device().id().c_str());
} catch (const std::exception& error) {
  return example::report(error);
}
