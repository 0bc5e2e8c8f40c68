// The main function of an example that runs on several ranks.
#pragma once

#include "example.hpp"

#include <lambent/mpi.hpp>

namespace example {

// Returns the exit status. Every rank learns of an error, so only the first reports it.
int run_on_every_rank(auto&& work) try {
  const lambent::mpi::world world;
  try {
    world.together([&] { work(world); });
    return 0;
  } catch (const std::exception& error) {
    return world.rank() == 0 ? report(error) : 1;
  }
} catch (const std::exception& error) {
  return report(error);
}

}  // namespace example
