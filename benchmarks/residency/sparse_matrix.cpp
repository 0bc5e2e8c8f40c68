#include "solver.hpp"

template <template <class> class Array>
void SparseMatrix<Array>::apply(const Array<double>& x, Array<double>& y) const {
  lambent::parallel_for(y.size(), [&](int row) {
    double sum = 0;
    for (int at = starts_[row]; at < starts_[row + 1]; ++at) sum += values_[at] * x[columns_[at]];
    y[row] = sum;
  });
}

template class SparseMatrix<Vector>;
template class SparseMatrix<Buffer>;
