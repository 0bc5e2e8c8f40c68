// Kernels whose items keep a block of sums across barriers are vectorised within each item.
#include "cpu_test.hpp"

#include <algorithm>
#include <vector>

namespace {

constexpr int side = 4, items = side * side, groups = 3, depth = 5, slices = 3;

// `step` gets an item's block, the place in it, and one factor from either side.
template <class T, int Rows, int Columns>
void expect_same_as_host(auto step) {
  std::vector<T> in(1000);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = T(i * 2654435761U % 251) / 7;
  const auto run = [&](const lm::queue& queue) {
    std::vector<T> out(groups * items * Rows * Columns);
    lm::parallel_for(queue, lm::nd_range{groups * items, items}, [&](lm::item<1> it) {
      cpu_only();
      auto& left = it.local<T[side * Rows * depth]>();
      auto& right = it.local<T[depth * side * Columns]>();
      const int id = it.local_id(), own = int(it.global_id());
      T sums[Rows][Columns] = {}, history[slices] = {};
      for (int slice = 0; slice < int(in.size()) / 300; ++slice) {
        for (int i = id; i < side * Rows * depth; i += items) left[i] = in[i + 7 * slice + own / items];
        for (int i = id; i < depth * side * Columns; i += items) right[i] = in[500 + i + slice];
        history[(own + slice) % slices] = sums[0][1];
        it.barrier();
        for (int k = 0; k < depth - own % 2; ++k)
          for (int y = 0; y < Rows; ++y)
            for (int x = 0; x < Columns; ++x)
              step(sums, y, x, left[(id / side * Rows + y) * depth + k], right[(k * side + id % side) * Columns + x]);
        it.barrier();
      }
      for (int y = 0; y < Rows; ++y)
        for (int x = 0; x < Columns; ++x) out[(own * Rows + y) * Columns + x] = sums[y][x] + history[own % slices];
    });
    return out;
  };
  EXPECT_EQ(run(lm::default_queue()), run(lm::queue(lm::device::find("host"))));
}

constexpr auto add_product = [](auto& sums, int y, int x, auto left, auto right) { sums[y][x] += left * right; };

TEST(BlocksOfSums, FillWholeVectors) { expect_same_as_host<float, 8, 8>(add_product); }

TEST(BlocksOfSums, HaveRowsThatDoNotFitAVector) {
  expect_same_as_host<double, 3, 7>(add_product);
  expect_same_as_host<unsigned short, 5, 6>(add_product);
}

TEST(BlocksOfSums, Choose) {
  expect_same_as_host<int, 4, 8>([](auto& sums, int y, int x, int left, int right) {
    sums[y][x] = left > 9 ? std::min(sums[y][x] + 3, left + right) : sums[y][x] - right;
  });
}

TEST(BlocksOfSums, UseEachOther) {
  expect_same_as_host<float, 4, 8>([](auto& sums, int y, int x, float left, float right) {
    sums[y][x] = sums[(y + 1) % 4][(x + 7) % 8] / 2 + (x == y ? left : right);
  });
}

}  // namespace
