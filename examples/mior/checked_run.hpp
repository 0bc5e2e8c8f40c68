// What mior and mior_mpi do with a simulator.
#pragma once

#include "../example.hpp"
#include "options.hpp"
#include "picture.hpp"
#include "serial.hpp"
#include "simulation.hpp"

namespace mior {

// In milliseconds.
struct Times {
  double device = 0, serial = 0;
};

inline std::vector<Outcome> simulate_and_check(const Simulator& simulator, const Batch& batch, bool against_serial,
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

// Running the first world alone gives its picture, and keeps the device's start-up out of the times.
inline void run_first_world(const Simulator& simulator, const Options& options) {
  if (!options.check && options.picture.empty()) return;
  const Batch first = generate_worlds(options.seed, 1, options.population);
  Run alone = simulator.start(first);
  alone.outcomes.wait();
  if (!options.picture.empty()) {
    draw_world(options.picture, first.worlds[0].rules, alone.colonies.read(), alone.deposits.read());
  }
}

inline void print_times(int worlds, const Times& times, const std::string& devices) {
  std::fprintf(stderr, "%d worlds agree. Serial loop %.1f ms, %s %.1f ms with its copies: a speed-up of %.1f\n", worlds,
               times.serial, devices.c_str(), times.device, times.serial / times.device);
}

}  // namespace mior
