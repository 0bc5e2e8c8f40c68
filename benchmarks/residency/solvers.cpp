// Each contender starts with the problem on the host, and ends with the solution there.
#include "../timing.hpp"
#include "parts.hpp"
#include "problem.hpp"
#include "solver.hpp"

#include <cmath>
#include <cstdio>
#include <optional>

namespace {

// The five-point Laplacian.
Problem make_problem(int side) {
  Problem problem{{0}, {}, {}, {}, 500};
  for (int row = 0; row < side * side; ++row) {
    const int x = row % side;
    for (const int column : {row - side, x > 0 ? row - 1 : -1, row, x + 1 < side ? row + 1 : -1, row + side}) {
      if (column < 0 || column >= side * side) continue;
      problem.columns.push_back(column);
      problem.values.push_back(column == row ? 4 : -1);
    }
    problem.starts.push_back(static_cast<int>(problem.columns.size()));
    problem.right.push_back(1 + row % 7);
  }
  return problem;
}

// Each run is of a new solver, which is built beforehand with its arrays on the host.
template <template <class> class Array>
benchmarks::Contender contender(const Problem& problem, std::vector<double>& solution) {
  struct Setup {
    SparseMatrix<Array> matrix;
    Solver<Array> solver;
  };
  const auto setup = std::make_shared<std::optional<Setup>>();
  const auto solve = [&, setup] {
    auto& [matrix, solver] = **setup;
    solver.solve(matrix, problem.iterations);
    std::ranges::copy(solver.solution(), solution.begin());
  };
  const auto build = [&, setup] {
    setup->emplace(SparseMatrix<Array>(problem.starts, problem.columns, problem.values), Solver<Array>(problem.right));
  };
  return {solve, [] {}, build, [setup] { setup->reset(); }};
}

void print_row(const char* name, const std::vector<double>& times) {
  std::printf("%-36s %10.2f %10.2f %6.2f\n", name, times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
}

}  // namespace

void compare_solvers([[maybe_unused]] bool with_managed_memory) {
  const lambent::device device = lambent::default_queue().device();
  const int side = device.info().is_gpu ? 2048 : 256;
  const Problem problem = make_problem(side);
  std::vector<double> ours(problem.right.size()), theirs = ours;
  const benchmarks::Contender on_vectors = contender<Vector>(problem, ours);
  std::printf("\n500 iterations of conjugate gradients over vectors of %zu doubles\n%-36s %10s %10s %6s\n", ours.size(),
              "beside", "Lambent ms", "peer ms", "speed");
  const auto compare = [&](const char* name, const benchmarks::Contender& peer) {
    benchmarks::race({on_vectors, peer}, 1, 1);
    const auto agree = [](double a, double b) { return a > 0 && std::abs(a - b) <= 1e-6 * a; };
    require(std::ranges::equal(ours, theirs, agree), name);
    const std::vector<double> times = benchmarks::race({on_vectors, peer}, 1, 5);
    print_row(name, times);
  };
  compare("buffers", contender<Buffer>(problem, theirs));
  // The default queue goes by what it has learnt of arrays of the same size.
  const Problem unseen = make_problem(side - 1);
  print_row("buffers, one run at a new size",
            benchmarks::race({contender<Vector>(unseen, ours), contender<Buffer>(unseen, theirs)}, 1, 1));
#ifdef LAMBENT_HAS_NVCC
  if (device.backend() != lambent::backend::cuda) return;
  compare(with_managed_memory ? "nvcc with managed memory" : "nvcc with copies by hand",
          {[&] { solve_with_nvcc(problem, with_managed_memory, theirs); }, [] {}});
#endif
}
