// Distributed arrays give the results of a serial loop, on any number of ranks.
#include "mpi/in_world.hpp"

#include <algorithm>
#include <cstring>

namespace {

using Arrays = InWorld;

constexpr int row_counts[] = {0, 1, 2, 3, 7, 50};

TEST_F(Arrays, DivideTheirRowsEvenlyAndComeBackInOrder) {
  for (const int rows : row_counts) {
    const mpi::array<int, 3> cells(world, lm::range{rows, 2, 3});
    EXPECT_NEAR(cells.end_row() - cells.first_row(), double(rows) / world.size(), 0.99);
    EXPECT_EQ(cells.local().size(), 6U * (cells.end_row() - cells.first_row()));
    EXPECT_EQ(whole(cells), std::vector<int>(cells.size()));
    cells.scatter(counting(world.rank() == 0 ? rows * 6 : 0));
    mpi::parallel_for(world, cells.shape(), [=](int z, int y, int x) { cells(z, y, x) += z * 6 + y * 3 + x; });
    std::vector<int> expected = counting(rows * 6);
    for (int& value : expected) value *= 2;
    EXPECT_EQ(whole(cells), expected);
  }
}

// What an item reads in a row, which may be beyond the ends.
unsigned seen(const std::vector<unsigned>& cells, int width, int y, int x, bool periodic) {
  const int rows = static_cast<int>(cells.size()) / width;
  if (periodic) y = (y % rows + rows) % rows;
  return y >= 0 && y < rows ? cells[y * width + x] : 0;
}

TEST_F(Arrays, HalosOfAnyWidthFollowEveryStep) {
  const int width = 5;
  for (const int rows : row_counts) {
    for (const mpi::halo halo : {mpi::halo{1, false}, {1, true}, {4, false}, {4, true}}) {
      const int reach = halo.rows;
      mpi::array<unsigned, 2> from(world, lm::range{rows, width}, halo), to(world, from.shape(), halo);
      std::vector<unsigned> expected(from.size()), next(from.size());
      std::iota(expected.begin(), expected.end(), 1);
      from.scatter(expected);
      for (int step = 0; step < 3; ++step, std::swap(from, to), expected.swap(next)) {
        mpi::parallel_for(world, from.shape(), [=](int y, int x) {
          to(y, x) = 3 * from(y - reach, x) + from(y, width - 1 - x) + 7 * from(y + reach, x) + from(y + 1, x);
        });
        for (int i = 0; i < rows * width; ++i) {
          const auto at = [&](int dy, int x) { return seen(expected, width, i / width + dy, x, halo.periodic); };
          const int x = i % width;
          next[i] = 3 * at(-reach, x) + at(0, width - 1 - x) + 7 * at(reach, x) + at(1, x);
        }
      }
      EXPECT_EQ(whole(from), expected) << rows << " rows, a halo of " << reach << ", periodic " << halo.periodic;
    }
  }
}

TEST_F(Arrays, HalosFollowWhatOneRankWritesAlone) {
  const int size = 12;
  const mpi::array<int> in(world, lm::range{size}, {.rows = 1}), out(world, lm::range{size});
  const std::vector<int> weights{1, 100};
  const auto add_neighbours = [&] {
    mpi::parallel_for(world, size, [&](int i) { out[i] = weights[0] * in[i - 1] + weights[1] * in[i + 1]; });
    return whole(out);
  };
  EXPECT_EQ(add_neighbours(), std::vector<int>(size));
  if (in.first_row() <= 5 && 5 < in.end_row()) in[5] = 1;
  EXPECT_THAT(add_neighbours(), testing::ElementsAre(0, 0, 0, 0, 100, 0, 1, 0, 0, 0, 0, 0));
  const lm::buffer<int> own = in.local();
  lm::parallel_for(world.queue(), own.size(), [=](int i) { own[i] *= 2; });
  EXPECT_THAT(add_neighbours(), testing::ElementsAre(0, 0, 0, 0, 200, 0, 2, 0, 0, 0, 0, 0));
}

TEST_F(Arrays, OneKernelIsJudgedAnewWhenItsValuesChange) {
  const mpi::array<int> in(world, lm::range{8}, {.rows = 1}), out(world, lm::range{8});
  const auto shifted = [&](int shift) {
    in.scatter(counting(8, 10 * shift));
    mpi::parallel_for(world, 8, [&](int i) { out[i] = in[i + shift]; });
    return whole(out);
  };
  EXPECT_EQ(shifted(0), counting(8));
  EXPECT_THAT(shifted(1), testing::ElementsAre(11, 12, 13, 14, 15, 16, 17, 0));
  EXPECT_THAT(thrown<lm::usage_error>([&] { shifted(2); }), mentions("halo"));
}

// Enough for the launch to take care over its overlap.
TEST_F(Arrays, LongRowsPassWhileManyItemsRun) {
  const int rows = 19 * world.size(), width = 250'001;
  const mpi::array<int, 2> in(world, lm::range{rows, width}, {.rows = 1, .periodic = true}), out(world, in.shape());
  mpi::parallel_for(world, in.shape(), [=](int y, int x) { in(y, x) = y + x; });
  mpi::parallel_for(world, in.shape(), [=](int y, int x) { out(y, x) = in(y + 1, x) - (y + 1) % rows - x + 1; });
  EXPECT_EQ(std::ranges::count(out.local().read(), 1), 19 * width);
}

std::vector<float> rounded_sums(const mpi::world& world, int rows) {
  const mpi::array<float, 2> cells(world, lm::range{rows, 301});
  mpi::parallel_for(world, cells.shape(), [=](int y, int x) { cells(y, x) = 1.0F / float(y * 301 + x + 3); });
  return {mpi::reduce(cells, 0.25F), mpi::transform_reduce(cells, 0.0F, std::plus<>(), [](float x) { return x * x; }),
          mpi::transform_reduce(cells, cells, 0.0F, std::plus<>(), std::multiplies<>())};
}

TEST_F(Arrays, SumsRoundAsTheyDoOnOneRank) {
  const mpi::world alone(world.queue(), MPI_COMM_SELF);
  for (const int rows : {0, 1, 2, 3, 7, 50, 333}) {
    const std::vector<float> sums = rounded_sums(world, rows);
    EXPECT_EQ(sums, rounded_sums(alone, rows)) << rows << " rows";
    double exact = 0.25;
    for (int i = 0; i < rows * 301; ++i) exact += 1.0 / (i + 3);
    EXPECT_NEAR(sums[0], exact, 1e-5);
  }
}

TEST_F(Arrays, AReductionKeepsItsOrder) {
  struct Line {
    unsigned slope, offset;
  };
  const auto compose = [](Line first, Line then) {
    return Line{first.slope * then.slope, first.offset * then.slope + then.offset};
  };
  for (const int size : {0, 1, 3, 33, 1025, 40'001}) {
    const mpi::array<Line> lines(world, lm::range{size});
    mpi::parallel_for(world, size, [=](unsigned i) { lines[i] = {2 * i + 3, i}; });
    Line expected{5, 6};
    for (unsigned i = 0; i < lines.size(); ++i) expected = compose(expected, {2 * i + 3, i});
    EXPECT_EQ(mpi::reduce(lines, Line{5, 6}, compose).offset, expected.offset) << size;
  }
}

TEST_F(Arrays, ValuesPassBetweenRanks) {
  std::string word = world.rank() == 0 ? "from the first" : "other";
  world.broadcast(word);
  EXPECT_EQ(word, "from the first");
  const std::vector<int> all = world.gather(counting(world.rank(), world.rank() * (world.rank() - 1) / 2));
  EXPECT_EQ(all, counting(world.rank() == 0 ? world.size() * last_rank / 2 : 0));
  EXPECT_EQ(world.together([&] { return world.rank(); }), world.rank());
}

}  // namespace
