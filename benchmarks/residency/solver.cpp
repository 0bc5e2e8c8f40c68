#include "solver.hpp"

template <template <class> class Array>
double Solver<Array>::dot(const Array<double>& left, const Array<double>& right) const {
  double sum = 0;
  lambent::parallel_for(left.size(), [&](int i) { sum += left[i] * right[i]; });
  return sum;
}

template <template <class> class Array>
double Solver<Array>::solve(const LinearOperator<Array>& matrix, int iterations) {
  double square = dot(r_, r_);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    matrix.apply(p_, q_);
    const double alpha = square / dot(p_, q_);
    lambent::parallel_for(x_.size(), [&](int i) {
      x_[i] += alpha * p_[i];
      r_[i] -= alpha * q_[i];
    });
    const double before = std::exchange(square, dot(r_, r_));
    lambent::parallel_for(x_.size(), [&, beta = square / before](int i) { p_[i] = r_[i] + beta * p_[i]; });
  }
  return square;
}

template class Solver<Vector>;
template class Solver<Buffer>;
