// Finds a shortest way across a map with obstacles. A wave of distances spreads from the goal, one cell a launch, and
// the host then walks down it. The vectors stay on the device while the wave spreads. Usage: scripts/run
// examples/wavefront.cpp [SIDE]
#include "example.hpp"
#include "png.hpp"

#include <lambent/lambent.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <queue>
#include <random>
#include <vector>

namespace lm = lambent;

constexpr int unreached = 1 << 30;

// A wall surrounds it, so every open cell has four neighbours.
struct Map {
  explicit Map(int inner_side) : side(inner_side + 2), is_wall(side * side, 1) {
    for (int y = 1; y <= inner_side; ++y) std::fill_n(&is_wall[y * side + 1], inner_side, 0);
    // The obstacles leave the outermost ring open, so there is always a way.
    std::minstd_rand random;
    const int room = inner_side - 2, longest = inner_side / 8 + 1;
    for (int count = room > 0 ? inner_side / 3 : 0; count > 0; --count) {
      const int left = int(random() % room), top = int(random() % room), length = int(random() % longest) + 1;
      const int width = count % 2 == 0 ? length : 3, height = count % 2 == 0 ? 3 : length;
      for (int y = top; y < std::min(top + height, room); ++y)
        std::fill_n(&is_wall[(y + 2) * side + left + 2], std::min(width, room - left), 1);
    }
  }

  std::array<int, 4> neighbours(int cell) const { return {cell - side, cell - 1, cell + 1, cell + side}; }

  int side;
  std::vector<std::uint8_t> is_wall;
  int start = side + 1, goal = side * side - side - 2;
};

std::vector<int> spread_wave(const Map& map) {
  std::vector<int> now(map.is_wall.size(), unreached);
  now[map.goal] = 0;
  std::vector<int> next = now;
  // To ask whether the wave has stopped waits for the device, so it is asked only now and then.
  for (bool is_moving = true; is_moving;) {
    for (int step = 0; step < 32; ++step) {
      lm::parallel_for(lm::range{map.side - 2, map.side - 2}, [&](int y, int x) {
        const int cell = (y + 1) * map.side + x + 1;
        int nearest = now[cell];
        for (const int neighbour : map.neighbours(cell)) nearest = std::min(nearest, now[neighbour] + 1);
        next[cell] = map.is_wall[cell] != 0 ? unreached : nearest;
      });
      now.swap(next);
    }
    is_moving = false;
    lm::parallel_for(now.size(), [&](int cell) { is_moving |= now[cell] != next[cell]; });
  }
  return now;
}

std::vector<int> search_breadth_first(const Map& map) {
  std::vector<int> distances(map.is_wall.size(), unreached);
  distances[map.goal] = 0;
  for (std::queue<int> front({map.goal}); !front.empty(); front.pop()) {
    for (const int neighbour : map.neighbours(front.front())) {
      if (map.is_wall[neighbour] != 0 || distances[neighbour] != unreached) continue;
      distances[neighbour] = distances[front.front()] + 1;
      front.push(neighbour);
    }
  }
  return distances;
}

void draw(const Map& map, const std::vector<int>& distances) {
  using Rgb = std::array<std::uint8_t, 3>;
  std::vector<Rgb> pixels;
  for (const int distance : distances) {
    const int shade = 100 + 120 * std::min(distance, 2 * map.side) / (2 * map.side) + distance / 16 % 2 * 20;
    pixels.push_back(distance == unreached ? Rgb{30, 30, 40} : Rgb{std::uint8_t(shade - 60), std::uint8_t(shade), 240});
  }
  // Of the ways that are equally short, it takes the one nearest to the diagonal.
  const auto rank = [&](int cell) { return std::pair(distances[cell], std::abs(cell % map.side - cell / map.side)); };
  for (int cell = map.start; pixels[cell] = {255, 40, 0}, cell != map.goal;)
    cell = std::ranges::min(map.neighbours(cell), {}, rank);
  example::write_png("wavefront.png", map.side, map.side, 3, pixels.data());
}

int main(int argc, char** argv) try {
  const Map map(example::size_argument(argc, argv, "the side of the map", 768, 16384));
  std::vector<int> distances;
  const double time = example::milliseconds([&] { distances = spread_wave(map); });
  example::check(distances == search_breadth_first(map), "the distances differ from a breadth-first search's");
  draw(map, distances);
  std::printf("Wrote wavefront.png. The way has %d steps, and the wave took %.0f ms\n", distances[map.start], time);
} catch (const std::exception& error) {
  return example::report(error);
}
