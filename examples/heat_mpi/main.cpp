// Solves the heat equation on a plate whose rows are divided among MPI ranks, and draws the result as heat.png.
// Usage: mpirun -n 4 build/examples/heat_mpi [SIDE]
#include "../example_mpi.hpp"
#include "../png.hpp"
#include "plate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace {

using namespace heat;

// From black through red and yellow to white.
void draw(const std::vector<float>& cells, int side, float hottest) {
  std::vector<std::uint8_t> pixels;
  for (const float cell : cells) {
    const float level = hottest > 0 ? 3 * cell / hottest : 0;
    for (int channel = 0; channel < 3; ++channel) pixels.push_back(255 * std::clamp(level - channel, 0.0F, 1.0F));
  }
  example::write_png("heat.png", side, side, 3, pixels.data());
}

void solve(const lm::mpi::world& world, int side) {
  Plate plate(world, side);
  // The plate's slowest wave shrinks by a known factor in each step, whatever else is on it.
  const float angle = std::numbers::pi_v<float> / std::max(side - 1, 1);
  const Cells wave(world, plate.cells().shape());
  lm::mpi::parallel_for(world, wave.shape(),
                        [=](int y, int x) { wave(y, x) = std::sin(angle * y) * std::sin(angle * x); });
  const auto amplitude = [&] {
    return lm::mpi::transform_reduce(plate.cells(), wave, 0.0F, std::plus<>(), std::multiplies<>());
  };
  const int steps = 2 * side;
  const double expected = amplitude() * std::pow(1 - 4 * rate * (1 - std::cos(double(angle))), steps);

  const double time = example::milliseconds([&] {
    for (int step = 0; step < steps; ++step) plate.step();
    world.together([&] { world.queue().wait(); });
  });
  example::check(std::abs(amplitude() - expected) <= 1e-3 * expected, "the plate has cooled at the wrong rate");

  const float mean = lm::mpi::reduce(plate.cells(), 0.0F) / plate.cells().size();
  const float hottest = lm::mpi::reduce(plate.cells(), 0.0F, [](float a, float b) { return std::max(a, b); });
  const std::vector<float> cells = plate.cells().gather();
  world.together([&] {
    if (world.rank() != 0) return;
    draw(cells, side, hottest);
    std::printf("After %d steps the mean temperature is %.9f, and the highest %.9f. See heat.png\n", steps, mean,
                hottest);
    std::fprintf(stderr, "%.1f ms on %d ranks, the first with %s\n", time, world.size(),
                 world.queue().device().id().c_str());
  });
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_on_every_rank([&](const lm::mpi::world& world) {
    solve(world, example::size_argument(argc, argv, "the side of the plate", 512, 16384));
  });
}
