#pragma once

#include <vector>

// A sparse matrix by rows, and a right-hand side.
struct Problem {
  std::vector<int> starts, columns;
  std::vector<double> values, right;
  int iterations;
};

// The same solver under nvcc, in managed memory or else with copies by hand. Returns the square of the last residual.
double solve_with_nvcc(const Problem& problem, bool is_managed, std::vector<double>& solution);
