// Agents follow and lay a scent, which diffuses and evaporates, until they have drawn a network of trails. All is in
// plain vectors, which stay on the device from the first step to the last.
// Usage: scripts/run examples/trails.cpp [SIDE]
#include "example.hpp"
#include "png.hpp"

#include <lambent/lambent.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

namespace lm = lambent;

constexpr int steps = 300, reach = 9, deposit = 1000;

struct Agent {
  int x, y;
  int heading;  // in eighths of a turn

  bool operator==(const Agent&) const = default;
};

// Whole numbers make the result the same in any order, and so on any device.
class World {
 public:
  explicit World(int side) : scent(side * side), agents(side * side / 8 + 1), side_(side), spread_(scent.size()) {
    std::minstd_rand random;
    for (Agent& agent : agents) agent = {int(random() % side), int(random() % side), int(random() % 8)};
  }

  std::vector<int> scent;
  std::vector<Agent> agents;

  // `for_each` is a parallel loop, or a plain one.
  void take_step(int step, auto for_each) {
    for_each(agents.size(), [&](int i) { move(agents[i], (i * 31 + step) / 7 % 2 == 0); });
    for_each(agents.size(), [&](int i) { scent[cell(agents[i].x, agents[i].y)] += deposit; });
    for_each(scent.size(), [&](int i) { spread_[i] = mean_around(i % side_, i / side_) * 9 / 10; });
    scent.swap(spread_);
  }

 private:
  int wrap(int position) const { return (position + reach * side_) % side_; }
  int cell(int x, int y) const { return y * side_ + x; }

  Agent ahead(const Agent& agent, int turn, int distance) const {
    constexpr std::array<int, 8> cosine{1, 1, 0, -1, -1, -1, 0, 1};
    const int heading = (agent.heading + turn + 8) % 8;
    return {wrap(agent.x + distance * cosine[heading]), wrap(agent.y + distance * cosine[(heading + 6) % 8]), heading};
  }

  void move(Agent& agent, bool prefers_left) const {
    const auto smell = [&](int turn) {
      const Agent nose = ahead(agent, turn, reach);
      return scent[cell(nose.x, nose.y)];
    };
    const int left = smell(-1), straight = smell(0), right = smell(1);
    const bool goes_left = straight < std::min(left, right) ? prefers_left : left > right;
    agent = ahead(agent, straight >= std::max(left, right) ? 0 : goes_left ? -1 : 1, 1);
  }

  int mean_around(int x, int y) const {
    const int left = (x == 0 ? side_ : x) - 1, right = x == side_ - 1 ? 0 : x + 1;
    const int above = (y == 0 ? side_ : y) - 1, below = y == side_ - 1 ? 0 : y + 1;
    const auto three_in = [&](int row) {
      return scent[cell(left, row)] + scent[cell(x, row)] + scent[cell(right, row)];
    };
    return (three_in(above) + three_in(y) + three_in(below)) / 9;
  }

  int side_;
  std::vector<int> spread_;
};

int main(int argc, char** argv) try {
  const int side = example::size_argument(argc, argv, "the side of the field", 768, 16384);
  World world(side), plain = world;
  const double time = example::milliseconds([&] {
    for (int step = 1; step <= steps; ++step) {
      world.take_step(step, [](std::size_t count, auto body) { lm::parallel_for(count, body); });
      if (step % 100 == 0) std::printf("After %d steps the first agent is at x = %d\n", step, world.agents[0].x);
    }
  });
  const double plain_time = example::milliseconds([&] {
    for (int step = 1; step <= steps; ++step) {
      plain.take_step(step, [](std::size_t count, auto body) {
        for (int i = 0; i < int(count); ++i) body(i);
      });
    }
  });
  example::check(world.scent == plain.scent && world.agents == plain.agents, "the field differs from a plain loop's");

  std::vector<std::array<std::uint8_t, 3>> pixels;
  for (const int scent : world.scent) {
    const int glow = int(255L * scent / (scent + 3 * deposit));
    pixels.push_back(
        {std::uint8_t(glow), std::uint8_t(glow * (255 + glow) / 600), std::uint8_t(20 + glow * glow / 600)});
  }
  example::write_png("trails.png", side, side, 3, pixels.data());
  std::printf("Wrote trails.png. The steps took %.0f ms, and %.0f ms in a plain loop\n", time, plain_time);
} catch (const std::exception& error) {
  return example::report(error);
}
