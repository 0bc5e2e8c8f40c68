// A launch refuses items that surely need each other's results, and nothing else.
#include "support/helpers.hpp"

#include <span>

namespace {

using Conflicts = OnDevice;

TEST_F(Conflicts, AtADistanceThatOnlyTheLaunchKnowsAreRefusedBeforeAnythingRuns) {
  std::vector<int> level(200, 1);
  const auto shift_by = [&](int distance) {
    lm::parallel_for(queue, 100, [&](int i) { level[i + distance] = level[i] + 1; });
  };
  EXPECT_THAT(thrown<lm::usage_error>([&] { shift_by(99); }),
              mentions("conflicts.cpp:", "'level'", "another item", "second array"));
  EXPECT_EQ(level, std::vector<int>(200, 1));
  shift_by(100);
  shift_by(0);
  EXPECT_EQ(level, std::vector<int>(200, 2));
}

// The compiler does not know the range, in which a longer row would reach into the next.
TEST_F(Conflicts, AreNotSeenInShortRowsOfAFixedLength) {
  std::vector<int> cells(20 * 5, 1);
  lm::parallel_for(queue, lm::range{20, 5}, [&](int y, int x) {
    if (x % 3 == 0)
      cells[y * 5 + x] = 7;
    else
      cells[y * 5 + x] *= cells[y * 5 + x] + 1;
  });
  lm::parallel_for(queue, lm::range{20, 4}, [&](int y, int x) {
    if (x % 2 == 0) cells[y * 5 + x] = cells[y * 5 + x + 1];
  });
  EXPECT_THAT(std::span(cells).last(5), testing::ElementsAre(2, 2, 7, 7, 2));
}

TEST_F(Conflicts, BetweenTwoViewsOfOneArrayAreRefused) {
  const auto smooth = [&](std::span<const float> from, std::span<float> to, int side) {
    lm::parallel_for(queue, lm::range{side - 2, side - 2}, [=](int y, int x) {
      const int at = (y + 1) * side + x + 1;
      to[at] = (from[at - 1] + from[at + 1] + from[at - side] + from[at + side]) / 4;
    });
  };
  std::vector<float> grid(100, 4), other(100);
  EXPECT_THAT(thrown<lm::usage_error>([&] { smooth(grid, grid, 10); }), mentions("'to'", "the same memory as 'from'"));
  smooth(grid, other, 10);
  EXPECT_EQ(other[55], 4);
}

TEST_F(Conflicts, InWorkingSpaceAreRefusedUnlessEachItemHasItsOwn) {
  std::vector<int> work(50 * 40), out(50);
  const auto run = [&](int spacing, int length) {
    lm::parallel_for(queue, 50, [&](int i) {
      for (int k = 0; k < length; ++k) work[i * spacing + k] = i + k;
      int sum = 0;
      for (int k = 0; k < length; ++k) sum += work[i * spacing + length - 1 - k] * k;
      out[i] = sum;
    });
  };
  EXPECT_THAT(thrown<lm::usage_error>([&] { run(0, 40); }), mentions("'work'", "its own"));
  run(40, 3);
  EXPECT_EQ(out[10], 11 + 2 * 10);
}

TEST_F(Conflicts, AreNotSeenUnderALock) {
  if (device.backend() == lm::backend::opencl && device.info().is_gpu)
    GTEST_SKIP() << "its items may not wait for each other";
  std::atomic<int> lock = 0;
  std::vector<int> work(4), out(50);
  const int length = static_cast<int>(work.size());
  lm::parallel_for(queue, 50, [&](int i) {
    while (lock.exchange(1, std::memory_order_acquire) != 0) {
    }
    for (int k = 0; k < length; ++k) work[k] = i + k;
    for (int k = 0; k < length; ++k) out[i] += work[length - 1 - k];
    lock.store(0, std::memory_order_release);
  });
  for (int i = 0; i < 50; ++i) EXPECT_EQ(out[i], 4 * i + 6);
}

TEST_F(Conflicts, AreNotSeenWhereARowIsAFractionOfAValue) {
  const int rows = 100, columns = 30, cells = rows * columns;
  std::vector<int> grid(cells, 3);
  lm::parallel_for(queue, lm::range{rows, columns}, [&grid, cells = int(grid.size())](int y, int x) {
    int& cell = grid[y * (cells / 100) + x];
    cell = cell * cell - y;
  });
  for (int i = 0; i < cells; ++i) ASSERT_EQ(grid[i], 9 - i / columns);
}

TEST_F(Conflicts, AreNotSeenInSweepsFoldsOrElimination) {
  const int n = 16;
  std::vector<int> grid(n * n, 1), line(2 * n, 1);
  for (const int colour : {0, 1}) {
    lm::parallel_for(queue, lm::range{n - 2, n - 2}, [&](int y, int x) {
      const int at = (y + 1) * n + x + 1;
      if ((x + y) % 2 == colour) grid[at] = grid[at - 1] + grid[at + 1] + grid[at - n] + grid[at + n];
    });
  }
  EXPECT_EQ(grid[5 * n + 5], 4);
  EXPECT_EQ(grid[5 * n + 6], 16);
  for (int half = n; half > 0; half /= 2) lm::parallel_for(queue, half, [&](int i) { line[i] += line[i + half]; });
  EXPECT_EQ(line[0], 2 * n);

  std::vector<double> matrix(n * n, 1);
  for (int k = 0; k < n; ++k) matrix[k * n + k] = 2;
  for (int k = 0; k < n - 1; ++k) {
    lm::parallel_for(queue, lm::range{n - k - 1, n - k - 1}, [&](int y, int x) {
      const int row = k + 1 + y, column = k + 1 + x;
      matrix[row * n + column] -= matrix[row * n + k] * matrix[k * n + column] / matrix[k * n + k];
    });
  }
  EXPECT_NEAR(matrix.back(), (n + 1.0) / n, 1e-12);
}

}  // namespace
