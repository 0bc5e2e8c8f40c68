// Conjugate gradients, as a class whose parts lie in sparse_matrix.cpp, solver.cpp and solvers.cpp. `Array` is a vector
// or a buffer.
#pragma once

#include <lambent/lambent.hpp>

#include <vector>

template <class T>
using Vector = std::vector<T>;
template <class T>
using Buffer = lambent::buffer<T>;

template <template <class> class Array>
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;
  virtual void apply(const Array<double>& x, Array<double>& y) const = 0;
};

template <template <class> class Array>
class SparseMatrix final : public LinearOperator<Array> {
 public:
  SparseMatrix(const std::vector<int>& starts, const std::vector<int>& columns, const std::vector<double>& values)
      : starts_(starts), columns_(columns), values_(values) {}

  void apply(const Array<double>& x, Array<double>& y) const override;

 private:
  Array<int> starts_, columns_;
  Array<double> values_;
};

template <template <class> class Array>
class Solver {
 public:
  explicit Solver(const std::vector<double>& right) : x_(right.size()), r_(right), p_(right), q_(right.size()) {}

  // Returns the square of the last residual.
  double solve(const LinearOperator<Array>& matrix, int iterations);
  const Array<double>& solution() const { return x_; }

 private:
  double dot(const Array<double>& left, const Array<double>& right) const;

  Array<double> x_, r_, p_, q_;
};
