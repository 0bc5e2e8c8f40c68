// The heat_mpi example's solver, beside the same kernel with hand-written MPI calls.
// Usage: mpirun -n RANKS heat_versus_mpi [SIDE]
#include "../examples/example_mpi.hpp"
#include "../examples/heat_mpi/plate.hpp"
#include "timing.hpp"

#include <array>

namespace {

using namespace heat;

// Its buffers have a halo row at each end. The messages travel while the rows that need none are computed.
class HandWrittenPlate {
 public:
  HandWrittenPlate(const lm::mpi::world& world, int side)
      : queue_(world.queue()),
        side_(side),
        first_(side * world.rank() / world.size()),
        rows_(side * (world.rank() + 1) / world.size() - first_),
        above_(world.rank() > 0 ? world.rank() - 1 : MPI_PROC_NULL),
        below_(world.rank() + 1 < world.size() ? world.rank() + 1 : MPI_PROC_NULL),
        now_(rows_ + 2, side),
        next_(rows_ + 2, side),
        edges_(2, side),
        halos_(2, side) {
    example::check(rows_ >= 2, "the plate needs two rows for each rank");
    lm::parallel_for(queue_, lm::range{rows_, side},
                     [&](int y, int x) { now_(y + 1, x) = first_temperature(side, first_ + y, x); });
  }

  void step() {
    const lm::backend kind = queue_.device().backend();
    if (above_ == below_) {
      advance(1, 1, rows_);
    } else {
      kind == lm::backend::cpu || kind == lm::backend::host ? exchange_in_place() : exchange_through_the_host();
      advance(1, rows_ - 1, 2);
    }
    std::swap(now_, next_);
  }

  std::vector<float> own_cells() const { return now_.subspan(side_, rows_ * side_).to_vector(); }

 private:
  void advance(int first_row, int stride, int count) {
    lm::parallel_for(queue_, lm::range{count, side_}, [&](int row, int x) {
      const int own = first_row + row * stride, y = first_ + own - 1;
      if (y > 0 && x > 0 && y < side_ - 1 && x < side_ - 1) next_(own, x) = next_temperature(now_, own, x);
    });
  }

  void start_messages(const float* top, const float* bottom, float* upper_halo, float* lower_halo) {
    MPI_Irecv(upper_halo, side_, MPI_FLOAT, above_, 0, MPI_COMM_WORLD, requests_.data());
    MPI_Irecv(lower_halo, side_, MPI_FLOAT, below_, 0, MPI_COMM_WORLD, &requests_[1]);
    MPI_Isend(top, side_, MPI_FLOAT, above_, 0, MPI_COMM_WORLD, &requests_[2]);
    MPI_Isend(bottom, side_, MPI_FLOAT, below_, 0, MPI_COMM_WORLD, &requests_[3]);
  }

  void exchange_in_place() {
    start_messages(&now_(1, 0), &now_(rows_, 0), &now_(0, 0), &now_(rows_ + 1, 0));
    advance(2, 1, rows_ - 2);
    MPI_Waitall(4, requests_.data(), MPI_STATUSES_IGNORE);
  }

  void exchange_through_the_host() {
    const lm::range two_rows{2, side_};
    lm::parallel_for(queue_, two_rows, [&](int end, int x) { edges_(end, x) = now_(end == 0 ? 1 : rows_, x); });
    {
      const lm::buffer_view<const float> edges = edges_.read();
      const lm::buffer_view<float> halos = halos_.write();
      start_messages(edges.data(), edges.data() + side_, halos.data(), halos.data() + side_);
      advance(2, 1, rows_ - 2);
      MPI_Waitall(4, requests_.data(), MPI_STATUSES_IGNORE);
    }
    lm::parallel_for(queue_, two_rows, [&](int end, int x) { now_(end == 0 ? 0 : rows_ + 1, x) = halos_(end, x); });
  }

  lm::queue queue_;
  int side_, first_, rows_, above_, below_;
  lm::buffer<float, 2> now_, next_, edges_, halos_;
  std::array<MPI_Request, 4> requests_{};
};

void compare(const lm::mpi::world& world, int side) {
  Plate plate(world, side);
  HandWrittenPlate peer(world, side);
  for (int step = 0; step < 20; ++step) plate.step(), peer.step();
  world.together([&] { example::check(plate.cells().local().to_vector() == peer.own_cells(), "the plates differ"); });

  const auto wait = [&] { world.together([&] { world.queue().wait(); }); };
  const int steps = side <= 1024 ? 200 : 20;
  const std::vector<double> times =
      benchmarks::race({{[&] { plate.step(); }, wait}, {[&] { peer.step(); }, wait}}, steps);
  if (world.rank() != 0) return;
  std::printf("%5d^2 on %2d ranks of %s: a step takes %9.1f us, and by hand %9.1f us: speed %.2f\n", side, world.size(),
              world.queue().device().id().c_str(), 1e6 * times[0], 1e6 * times[1], times[1] / times[0]);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_on_every_rank([&](const lm::mpi::world& world) {
    if (argc > 1) return compare(world, example::size_argument(argc, argv, "the side of the plate", 0, 32768));
    for (const int side : {512, 2048, 8192}) compare(world, side);
  });
}
