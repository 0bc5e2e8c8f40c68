// mior on several ranks, each of which simulates its part of the worlds on its own device. The table is the same.
// Usage: mpirun -n 4 build/examples/mior_mpi [mior's options]
#include "../example_mpi.hpp"
#include "checked_run.hpp"
#include "output.hpp"

namespace {

using namespace mior;

// Rank 0 reads the command line, so that the help is printed once. It alone has the picture to draw.
std::optional<Options> share_options(const lm::mpi::world& world, int argc, char** argv) {
  const std::optional<Options> parsed = world.rank() == 0 ? parse_options(argc, argv) : Options();
  Options options = parsed.value_or(Options{.worlds = 0, .population = {}, .picture = {}});
  world.broadcast(options.worlds);
  world.broadcast(options.seed);
  world.broadcast(options.population);
  world.broadcast(options.check);
  return options.worlds != 0 ? std::optional(options) : std::nullopt;
}

void run(const lm::mpi::world& world, const Options& options) {
  const Simulator simulator(world.queue().device());
  run_first_world(simulator, options);

  if (world.rank() == 0) print_header();
  Times times;
  const std::int64_t round_size = std::int64_t{Simulator::batch_size(options.population)} * world.size();
  for (std::int64_t done = 0; done < options.worlds; done += round_size) {
    const std::int64_t worlds = std::min(round_size, options.worlds - done);
    const int first = worlds * world.rank() / world.size(), end = worlds * (world.rank() + 1) / world.size();
    const std::uint32_t seed = options.seed + done;
    const Batch batch = generate_worlds(seed + first, end - first, options.population);
    print_rows(seed, world.gather(simulate_and_check(simulator, batch, options.check, times)));
  }

  Times all;
  for (const Times& each : world.gather(std::vector{times})) {
    all = {std::max(all.device, each.device), all.serial + each.serial};
  }
  if (options.check && world.rank() == 0) print_times(options.worlds, all, std::to_string(world.size()) + " ranks");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_on_every_rank([&](const lm::mpi::world& world) {
    if (const std::optional<Options> options = share_options(world, argc, argv)) run(world, *options);
  });
}
