// Eigen's types of run-time size.
#include "support/helpers.hpp"

#include <lambent/eigen.hpp>

namespace {

using EigenTypes = OnDevice;

// Small whole numbers, so that every order of summing agrees.
Eigen::MatrixXf numbered(int rows, int columns) {
  return Eigen::MatrixXf::NullaryExpr(rows, columns, [](auto row, auto column) { return float(row % 5 + column); });
}

TEST_F(EigenTypes, RowsAndColumnsWorkInExpressions) {
  const Eigen::MatrixXf matrix = numbered(37, 11);
  const Eigen::VectorXf x = matrix.row(3);
  Eigen::VectorXf product(37);
  Eigen::MatrixXf scaled(37, 11);
  lm::parallel_for(queue, matrix.rows(), [&](Eigen::Index row) { product[row] = matrix.row(row).dot(x); });
  lm::parallel_for(queue, matrix.cols(), [&](int k) { scaled.col(k) = matrix.col(k) * matrix.col(k).sum(); });
  EXPECT_EQ(product, matrix * x);
  EXPECT_EQ(scaled, matrix * matrix.colwise().sum().asDiagonal());
}

TEST_F(EigenTypes, ViewsReachOnlyTheirOwnElements) {
  Eigen::MatrixXf matrix = numbered(9, 7), wanted = matrix;
  Eigen::Ref<Eigen::MatrixXf> inner = matrix.block(2, 1, 4, 3);
  std::vector<int> store = counting(8);
  const Eigen::Map<const Eigen::ArrayXi, 0, Eigen::InnerStride<>> backwards(&store[7], 4, Eigen::InnerStride<>(-2));
  lm::parallel_for(queue, lm::range{3, 4}, [&](int column, int row) { inner(row, column) = float(backwards[row]); });
  wanted.block(2, 1, 4, 3).colwise() = Eigen::Vector4f(7, 5, 3, 1);
  EXPECT_EQ(matrix, wanted);
}

TEST_F(EigenTypes, MayLieInVectors) {
  std::vector<Eigen::VectorXd> points{Eigen::Vector2d(3, 4), {}, Eigen::Vector3d(1, 2, 2)};
  std::vector<double> lengths(3);
  lm::parallel_for(queue, 3, [&](int i) { lengths[i] = points[i].norm(); });
  EXPECT_THAT(lengths, testing::ElementsAre(5, 0, 3));
}

}  // namespace
