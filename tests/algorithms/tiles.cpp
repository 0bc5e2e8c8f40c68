#include "support/helpers.hpp"

#include <functional>

namespace {

class Tiles : public OnDevice {
 protected:
  // Small integers keep the sums exact, and no two rows or columns are alike.
  static int left(int row, int term) { return (row * row + 3 * term + row * term / 5) % 13 - 6; }
  static int right(int term, int column) { return (term * term + 5 * column + term * column / 3) % 11 - 5; }

  template <class T, int Rows, int Terms, int Columns, bool IsTransposed, int... Extents>
  void expect_right_product() {
    using Sum = lm::detail::matrices::sum_for<T>;
    std::vector<T> a(Rows * Terms), b(Terms * Columns);
    for (int at = 0; at < Rows * Terms; ++at) a[at] = T(left(at / Terms, at % Terms));
    for (int at = 0; at < Terms * Columns; ++at) b[at] = T(right(at / Columns, at % Columns));
    std::vector<Sum> c(Rows * Columns);
    lm::parallel_for(
        queue, lm::nd_range{lm::range{Extents...}, lm::range{Extents...}},
        [&](lm::item<sizeof...(Extents), Extents...> it) {
          auto sums = lm::load_tile<Rows, Columns>(it, [](int row, int) { return Sum(row); });
          const auto first = lm::load_tile<Rows, Terms>(it, [&](int row, int term) { return a[row * Terms + term]; });
          if constexpr (IsTransposed) {
            sums.add_product(first, lm::load_tile<Columns, Terms>(it, [&](int column, int term) {
                                      return b[term * Columns + column];
                                    }).transposed());
          } else {
            sums.add_product(first, lm::load_tile<Terms, Columns>(
                                        it, [&](int term, int column) { return b[term * Columns + column]; }));
          }
          sums.store([&](int row, int column, Sum sum) { c[row * Columns + column] = sum; });
        });
    for (int at = 0; at < Rows * Columns; ++at) {
      int sum = at / Columns;
      for (int term = 0; term < Terms; ++term) sum += left(at / Columns, term) * right(term, at % Columns);
      ASSERT_EQ(c[at], sum) << "in row " << at / Columns << ", column " << at % Columns;
    }
  }
};

TEST_F(Tiles, MultiplyHalves) { expect_right_product<lm::half, 48, 64, 64, false, 32>(); }
TEST_F(Tiles, MultiplyByATransposeWithFewerRowsThanItems) {
  expect_right_product<lm::bfloat16, 16, 64, 64, true, 2, 32>();
}
TEST_F(Tiles, MultiplyFloats) { expect_right_product<float, 32, 32, 32, true, 64>(); }
TEST_F(Tiles, MultiplyBytes) { expect_right_product<std::int8_t, 16, 64, 32, false, 32>(); }

TEST_F(Tiles, ReportAFaultInALoad) {
  const std::vector<lm::half> a(32 * 32 - 1);
  std::vector<float> c(32 * 32);
  const auto square = [&](lm::item<1, 32> it) {
    const auto factor = lm::load_tile<32, 32>(it, [&](int row, int column) { return a.at(row * 32 + column); });
    auto sums = lm::load_tile<32, 32>(it, [](int, int) { return 0.F; });
    sums.add_product(factor, factor);
    sums.store([&](int row, int column, float sum) { c[row * 32 + column] = sum; });
  };
  EXPECT_THROW(lm::parallel_for(queue, lm::nd_range{32, 32}, square).wait(), lm::kernel_error);
}

TEST_F(Tiles, MapAndReduceTheirRows) {
  constexpr int rows = 48, columns = 64, groups = 2;
  std::vector<int> sums(groups * rows), got(groups * rows * columns);
  lm::parallel_for(queue, lm::nd_range{groups * 64, 64}, [&](lm::item<1, 64> it) {
    const int first = int(it.group_id()) * rows;
    const auto numbers =
        lm::load_tile<rows, columns>(it, [&](int row, int column) { return left(first + row, column); });
    const auto totals = numbers.reduce_rows(std::plus());
    totals.store([&](int row, int, int total) { sums[first + row] += total; });
    numbers.map([](int row, int column, int number, int total) { return number * total + row - column; }, totals)
        .store([&](int row, int column, int value) { got[(first + row) * columns + column] = value; });
  });
  for (int row = 0; row < groups * rows; ++row) {
    int total = 0;
    for (int column = 0; column < columns; ++column) total += left(row, column);
    ASSERT_EQ(sums[row], total) << row;
    for (int column = 0; column < columns; ++column) {
      ASSERT_EQ(got[row * columns + column], left(row, column) * total + row % rows - column) << row << ", " << column;
    }
  }
}

}  // namespace
