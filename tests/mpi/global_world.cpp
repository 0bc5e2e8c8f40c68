// Its world outlives main, and is used from another thread than the one that started MPI.
#include <lambent/mpi.hpp>

#include <algorithm>
#include <cstdio>
#include <thread>

namespace {
std::unique_ptr<lambent::mpi::world> world;
}

int main() {
  world = std::make_unique<lambent::mpi::world>();
  int level = 0;
  MPI_Query_thread(&level);
  std::jthread([&] {
    const std::vector<int> levels = world->gather(std::vector{level});
    if (world->rank() == 0) std::printf("%td\n", std::ranges::count(levels, MPI_THREAD_SERIALIZED));
  }).join();
}
