// Built by g++ without the plugin. It starts MPI itself. With an argument, its last rank exits in the middle.
#include <lambent/mpi.hpp>

#include <cstdio>
#include <cstdlib>

namespace mpi = lambent::mpi;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const mpi::world world;
    const mpi::array<int> in(world, lambent::range{11}, {.rows = 1, .periodic = true}), out(world, in.shape());
    mpi::parallel_for(world, 11, [=](int i) { in[i] = i; });
    if (argc > 1 && world.rank() == world.size() - 1) std::exit(3);
    mpi::parallel_for(world, 11, [=](int i) { out[i] = in[i - 1] * in[i + 1]; });
    const int sum = mpi::reduce(out, 0);
    if (world.rank() == 0) std::printf("%d\n", sum);
  }
  MPI_Finalize();
}
