// Other people's array classes, with no traits.
#include "guarded.hpp"

#define ARMA_DONT_USE_WRAPPER
#include <Eigen/Core>
#include <armadillo>
#include <boost/multi_array.hpp>
#include <xtensor/xarray.hpp>
#include <xtensor/xtensor.hpp>
#if __has_include(<opencv2/core/mat.hpp>)
#include <opencv2/core/mat.hpp>
#endif

namespace {

class Libraries : public Pointers {
 protected:
  static constexpr int rows = 23, columns = 37;

  // `to` and `from` give the elements of two matrices.
  void expect_to_add(const auto& to, const auto& from) const {
    for (int i = 0; i < rows * columns; ++i)
      to(i / columns, i % columns) = 1, from(i / columns, i % columns) = float(i);
    on_the_device([&] {
      lm::parallel_for(queue, lm::range{rows, columns}, [=](int r, int c) { to(r, c) += from(r, columns - 1 - c); });
    });
    for (int i = 0; i < rows * columns; ++i)
      ASSERT_EQ(to(i / columns, i % columns), float(i + columns - 2 * (i % columns))) << i;
  }

  static auto called(auto& matrix) {
    return [&matrix](int r, int c) -> auto& { return matrix(r, c); };
  }
};

TEST_F(Libraries, BoostMultiArray) {
  boost::multi_array<float, 2> plain(boost::extents[rows][columns]);
  boost::multi_array<float, 3> cube(boost::extents[3][rows][columns], boost::fortran_storage_order());
  expect_to_add([&](int r, int c) -> float& { return plain[r][c]; },
                [&](int r, int c) -> float& { return cube[1][r][c]; });
}

TEST_F(Libraries, OpenCv) {
#ifndef CV_VERSION
  GTEST_SKIP() << "OpenCV is not installed";
#else
  cv::Mat picture(rows + 9, columns + 9, CV_32F);
  cv::Mat window = picture(cv::Rect(4, 5, columns, rows));
  cv::Mat_<cv::Vec3f> colours(rows, columns);
  expect_to_add([&](int r, int c) -> float& { return window.at<float>(r, c); },
                [&](int r, int c) -> float& { return colours(r, c)[1]; });
  expect_to_add([&](int r, int c) -> float& { return colours[r][c][2]; },
                [&](int r, int c) -> float& { return window.ptr<float>(r)[c]; });
#endif
}

TEST_F(Libraries, Xtensor) {
  xt::xtensor<float, 2> fixed = xt::zeros<float>({rows, columns});
  xt::xarray<float> dynamic = fixed;
  expect_to_add(called(fixed), called(dynamic));
}

TEST_F(Libraries, Armadillo) {
  arma::fmat checked(rows, columns);
  arma::fcube cube(rows, columns, 2);
  expect_to_add(called(checked), [&](int r, int c) -> float& { return cube.at(r, c, 1); });
}

TEST_F(Libraries, EigenWithoutItsTraits) {
  Eigen::MatrixXf matrix(rows, columns), larger(50, 50);
  auto block = larger.block(3, 4, rows, columns);
  expect_to_add(called(block), called(matrix));
}

}  // namespace
