// Pointers stay on a device like vectors, and their bounds are found again whenever they may have changed.
#include "guarded.hpp"

#include <unistd.h>

#include <cstring>
#include <thread>

namespace {

class Repeated : public Pointers {
 protected:
  Repeated() {
    std::iota(cells.begin(), cells.end(), 0);
    for (int i = 0; i < n; ++i) index[i] = 100 + i % 50;
  }

  [[gnu::noinline]] void gather() const {
    lm::parallel_for(queue, n, [x = cells.data(), at = index.get(), y = out.get()](int i) { y[i] = x[at[i]]; });
  }

  // In units of one array.
  double copied() const {
    const lm::queue_stats stats = queue.stats();
    return double(stats.bytes_to_device + stats.bytes_to_host) / double(n * sizeof(int));
  }

  Guarded<int> cells{is_simulated ? 8U : 128U};
  const int n = cells.size(), steps = is_simulated ? 4 : 20;
  const std::unique_ptr<int[]> index = std::make_unique<int[]>(n), out = std::make_unique<int[]>(n);
};

TEST_F(Repeated, ATimeLoopCopiesOnce) {
  int *now = cells.data(), *next = out.get();
  for (int step = 0; step < steps; ++step) {
    lm::parallel_for(queue, n, [=](int i) { next[i] = now[i] + 1; });
    std::swap(now, next);
  }
  EXPECT_LT(copied(), 1.1);
  EXPECT_EQ(now[n - 1], n - 1 + steps);
}

TEST_F(Repeated, ACopyGrowsOnTheDeviceWithWhatIsReached) {
  int* x = cells.data();
  const int first = n / 2;
  const auto add = [&](int begin, int end) {
    lm::parallel_for(queue, end - begin, [=](int i) {
      if (x[begin + i] % 3 != 1) x[begin + i] += 3;
    });
  };
  add(0, n / 4 + 7);
  lm::parallel_for(queue, lm::range{n / 1024, 200}, [=](int r, int c) { x[first + 256 * r + c] = -3; });
  for (int step = steps; step >= 0; --step) add(step, n - step);
  EXPECT_LT(copied(), is_simulated ? 2.1 : 1.1);  // there the first parts are too small to stay
  for (int i = 0; i < n; ++i) {
    const bool is_set = i >= first && i < first + n / 4 && (i - first) % 256 < 200;
    const int start = is_set ? -3 : i, rounds = std::min({i, n - 1 - i, steps}) + 1 + (i < n / 4 + 7 ? 1 : 0);
    ASSERT_EQ(x[i], start % 3 != 1 ? start + 3 * rounds : start) << i;
  }
}

TEST_F(Repeated, IndicesThatKernelsMakeStayOnTheDevice) {
  for (int step = 0; step < steps; ++step) {
    // The ends of what is reached move outwards, up to the guard pages.
    const int margin = steps - 1 - step;
    lm::parallel_for(queue, n,
                     [=, n = n, at = index.get()](int i) { at[i] = std::clamp(n - 1 - i, margin, n - 1 - margin); });
    gather();
  }
  EXPECT_TRUE(is_fake || copied() < 1.1) << copied();
  for (int i = 0; i < n; ++i) ASSERT_EQ(out[i], n - 1 - i);
}

TEST_F(Repeated, AnUpwindStencilReachesItsEdgesOnlyWhenTheFlowTurns) {
  const int* x = cells.data();
  int *flow = index.get(), *y = out.get();
  for (int step = 0; step <= 4; ++step) {
    // At first it points inwards at both ends, where the other choice would be a guard page.
    const int edge = step < 4 ? 0 : 1;
    lm::parallel_for(queue, n, [=, n = n](int i) { flow[i] = (i < n / 2) == (edge == 0) ? 1 : -1; });
    lm::parallel_for(queue, n - 2 * edge, [=](int k) {
      const int i = k + edge;
      y[i] = x[flow[i] > 0 ? i + 1 : i - 1];
    });
  }
  EXPECT_TRUE(is_fake || copied() < 1.1) << copied();
  for (int i = 1; i < n - 1; ++i) ASSERT_EQ(y[i], i < n / 2 ? i - 1 : i + 1);
  EXPECT_EQ(y[0] + y[n - 1], n - 1);
}

TEST_F(Repeated, ATableThatItemsLookUpAlikeOrNotHasAllItsBounds) {
  const int* x = cells.data();
  int *at = index.get(), *y = out.get();
  at[1] = 0;
  at[7] = n - 1;
  const int turns = 8, all = n - 1 + 100 + 102 + 103 + 104 + 105 + 106;
  lm::parallel_for(queue, lm::range{n / 64, 64}, [=](int r, int c) {
    int sum = 0;
    for (int k = 0; k < turns; ++k) sum += x[at[k]];
    y[r * 64 + c] = sum;
  });
  EXPECT_EQ(y[n - 1], all);
  getppid();  // so that no copy on the device vouches for the table
  lm::parallel_for(queue, turns + 1, [=](int i) {
    int sum = 0;
    for (int k = 0; k < i; ++k) sum += x[at[k]];
    y[i] = sum;
  });
  EXPECT_EQ(y[turns], all);
}

TEST_F(Repeated, AGatherKeepsItsBounds) {
  for (int step = 0; step < steps; ++step) gather();
  EXPECT_LT(copied(), 1.1);
  EXPECT_EQ(out[49], 149);
}

TEST_F(Repeated, ATestOfChangingDataNeedsNoCopyOnceTheArrayIsKnown) {
  int *x = cells.data(), *y = out.get();
  lm::parallel_for(queue, n, [=](int i) { y[i] = 0; });
  for (int step = 0; step < steps; ++step) {
    lm::parallel_for(queue, n, [=](int i) {
      if (++x[i] % 2 == 0) ++y[i];
    });
  }
  EXPECT_LT(copied(), 1.1);
  EXPECT_EQ(y[n - 1], steps / 2);
}

TEST_F(Repeated, ATableOfRowsStays) {
  std::vector<std::unique_ptr<int[]>> rows(64);
  for (auto& row : rows) row = std::make_unique<int[]>(n / 64);
  for (int step = 0; step < steps; ++step)
    lm::parallel_for(queue, lm::range{64, n / 64}, [table = rows.data()](int r, int c) { table[r][c] += r; });
  EXPECT_LT(copied(), 1.2);
  std::swap(rows[0], rows[63]);
  rows[1] = std::make_unique<int[]>(n / 64);
  lm::parallel_for(queue, lm::range{64, n / 64}, [table = rows.data()](int r, int c) { table[r][c] += r; });
  EXPECT_EQ(rows[0][5], 63 * steps);
  EXPECT_EQ(rows[1][5], 1);
  EXPECT_EQ(rows[63][5], 63);
}

TEST_F(Repeated, BoundsFollowEveryKindOfChange) {
  int seen[6] = {};
  const auto after = [&](int number, auto change) {
    gather();
    gather();
    change();
    gather();
    seen[number] = out[7];
  };
  int* at = index.get();
  after(0, [&] { at[7] = 3000; });
  after(1, [&] { lm::parallel_for(queue, 10, [=](int i) { at[i] = 4000; }); });
  after(2, [&] { lm::parallel_for(lm::queue(lm::device::find("cpu")), 10, [=](int i) { at[i] = 5000; }); });
  after(3, [&] { std::thread([=] { at[7] = 6000; }).join(); });
  after(4, [&] { std::memset(at, 0, n * sizeof(int)); });
  after(5, [&] { lm::fill(queue, std::span(at, n), n - 1); });
  EXPECT_THAT(seen, testing::ElementsAre(3000, 4000, 5000, 6000, 0, n - 1));
}

TEST_F(Repeated, BoundsFollowASmallIndexOnTheStack) {
  int at[4] = {1, 2, 3, 4}, seen[3] = {};
  for (int step = 0; step < 3; ++step) {
    lm::parallel_for(queue, 4, [x = cells.data(), at = +at, y = out.get()](int i) { y[i] = x[at[i]]; });
    seen[step] = out[2];
    at[2] += 2000;
  }
  EXPECT_THAT(seen, testing::ElementsAre(3, 2003, 4003));
}

TEST_F(Repeated, AnIndexAtAnOldAddressIsReadAgain) {
  int seen[3] = {};
  for (int step = 0; step < 3; ++step) {
    int* at = static_cast<int*>(std::malloc(20'000));
    std::fill_n(at, 5000, 1000 * step + 1);
    for (int again = 0; again < 2; ++again)
      lm::parallel_for(queue, 5000, [x = cells.data(), at, y = out.get()](int i) { y[i] = x[at[i]]; });
    seen[step] = out[4999];
    std::free(at);
  }
  EXPECT_THAT(seen, testing::ElementsAre(1, 1001, 2001));
}

TEST_F(Repeated, PointersThatOneKernelFollowsAnotherMayCopy) {
  std::vector<int*> places(n), copies(n);
  for (int i = 0; i < n; ++i) places[i] = &cells[i];
  lm::parallel_for(queue, n, [&](int i) { *places[i] += 1; });
  lm::parallel_for(queue, n, [&](int i) { copies[i] = places[n - 1 - i]; });
  lm::parallel_for(queue, n, [&](int i) { *copies[i] += i; });
  EXPECT_EQ(copies[0], &cells[n - 1]);
  EXPECT_EQ(cells[0], n);
  EXPECT_EQ(cells[n - 1], n);
}

}  // namespace
