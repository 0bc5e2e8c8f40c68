// Simulates thousands of worlds of the MIOR soil model at once. It shows arrays of structs, two kernels chained by an
// event, a work-group that runs a whole time loop, and results through a future.
// Usage: build/examples/mior [--worlds N] [--seed S] [--colonies N [N]] [--deposits N [N]] [--check] [--draw FILE.png]
#include "checked_run.hpp"
#include "output.hpp"

namespace {

using namespace mior;

void run(const Options& options) {
  const lm::device device = lm::device::best();
  const Simulator simulator(device);
  run_first_world(simulator, options);

  print_header();
  Times times;
  const int batch_size = Simulator::batch_size(options.population);
  for (int done = 0; done < options.worlds; done += batch_size) {
    const std::uint32_t seed = options.seed + done;
    const Batch batch = generate_worlds(seed, std::min(batch_size, options.worlds - done), options.population);
    print_rows(seed, simulate_and_check(simulator, batch, options.check, times));
  }
  if (options.check) print_times(options.worlds, times, device.id());
}

}  // namespace

int main(int argc, char** argv) try {
  if (const std::optional<Options> options = parse_options(argc, argv)) run(*options);
} catch (const std::exception& error) {
  return example::report(error);
}
