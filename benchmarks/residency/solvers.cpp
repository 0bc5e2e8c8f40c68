// Each contender builds its solver from the problem's vectors, and ends with the solution in a vector.
#include "../timing.hpp"
#include "parts.hpp"
#include "problem.hpp"
#include "solver.hpp"

#include <cmath>
#include <cstdio>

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

template <template <class> class Array>
double solve(const Problem& problem, std::vector<double>& solution) {
  const SparseMatrix<Array> matrix(problem.starts, problem.columns, problem.values);
  Solver<Array> solver(problem.right);
  const double square = solver.solve(matrix, problem.iterations);
  std::ranges::copy(solver.solution(), solution.begin());
  return square;
}

}  // namespace

void compare_solvers([[maybe_unused]] bool with_managed_memory) {
  const lambent::device device = lambent::default_queue().device();
  const Problem problem = make_problem(device.info().is_gpu ? 2048 : 256);
  std::vector<double> ours(problem.right.size()), theirs = ours;
  const auto on_vectors = [&] { solve<Vector>(problem, ours); };
  std::printf("\n500 iterations of conjugate gradients over vectors of %zu doubles\n%-36s %10s %10s %6s\n", ours.size(),
              "beside", "Lambent ms", "peer ms", "speed");
  const auto compare = [&](const char* name, const std::function<void()>& peer) {
    on_vectors();
    peer();
    const auto agree = [](double a, double b) { return a > 0 && std::abs(a - b) <= 1e-6 * a; };
    require(std::ranges::equal(ours, theirs, agree), name);
    const std::vector<double> times = benchmarks::race({{on_vectors, [] {}}, {peer, [] {}}}, 1, 5);
    std::printf("%-36s %10.2f %10.2f %6.2f\n", name, times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
  };
  compare("buffers", [&] { solve<Buffer>(problem, theirs); });
#ifdef LAMBENT_HAS_NVCC
  if (device.backend() != lambent::backend::cuda) return;
  compare(with_managed_memory ? "nvcc with managed memory" : "nvcc with copies by hand",
          [&] { solve_with_nvcc(problem, with_managed_memory, theirs); });
#endif
}
