// Simulates thousands of worlds of the MIOR soil model at once. It shows arrays of structs, two kernels chained by an
// event, a work-group that runs a whole time loop, and results through a future.
// Usage: build/examples/mior [--worlds N] [--seed S] [--colonies N [N]] [--deposits N [N]] [--check] [--draw FILE.png]
#include "../example.hpp"
#include "options.hpp"
#include "output.hpp"
#include "picture.hpp"
#include "serial.hpp"
#include "simulation.hpp"

namespace {

using namespace mior;

struct Times {
  double device = 0, serial = 0;
};

std::vector<Outcome> simulate_and_check(const Simulator& simulator, const Batch& batch, bool against_serial,
                                        Times& times) {
  std::vector<Outcome> outcomes;
  times.device += example::milliseconds([&] { outcomes = simulator.start(batch).outcomes.get(); });
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    example::check(conserves_carbon(batch, batch.worlds[i], outcomes[i]), "a world has gained or lost carbon");
  }
  if (against_serial) {
    times.serial += example::milliseconds(
        [&] { example::check(outcomes == simulate_serially(batch), "a world differs from the serial loop's"); });
  }
  return outcomes;
}

void run(const Options& options) {
  const lm::device device = lm::device::best();
  const Simulator simulator(device);

  // Running the first world alone also keeps the device's start-up out of the times.
  if (options.check || !options.picture.empty()) {
    const Batch first = generate_worlds(options.seed, 1, options.population);
    Run alone = simulator.start(first);
    alone.outcomes.wait();
    if (!options.picture.empty()) {
      draw_world(options.picture, first.worlds[0].rules, alone.colonies.read(), alone.deposits.read());
    }
  }

  print_header();
  Times times;
  const int batch_size = Simulator::batch_size(options.population);
  for (int done = 0; done < options.worlds; done += batch_size) {
    const std::uint32_t seed = options.seed + done;
    const Batch batch = generate_worlds(seed, std::min(batch_size, options.worlds - done), options.population);
    print_rows(seed, simulate_and_check(simulator, batch, options.check, times));
  }
  if (options.check) {
    std::fprintf(stderr, "%d worlds agree. Serial loop %.1f ms, %s %.1f ms with its copies: a speed-up of %.1f\n",
                 options.worlds, times.serial, device.id().c_str(), times.device, times.serial / times.device);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (const std::optional<Options> options = parse_options(argc, argv)) run(*options);
} catch (const std::exception& error) {
  return example::report(error);
}
