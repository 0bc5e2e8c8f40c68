// Arrays that a time step allocates and frees need neither copies nor dry runs, and still hold what the host wrote.
#include "guarded.hpp"

#include <cstdlib>

namespace {

class Scratch : public Pointers {
 protected:
  // In units of one array.
  double copied() const {
    const lm::queue_stats stats = queue.stats();
    return double(stats.bytes_to_device + stats.bytes_to_host) / double(n * sizeof(int));
  }

  // From then on, the runtime hears of new arrays.
  [[gnu::noinline]] void start_with(int first) {
    lm::parallel_for(queue, n, [&, first](int i) { state[i] = first + i; });
  }

  const int n = is_simulated ? 4200 : 50'000, steps = is_simulated ? 4 : 20;
  std::vector<int> state = std::vector<int>(n);
};

TEST_F(Scratch, AGatherBehindATestOfChangingDataMovesNothing) {
  start_with(0);
  for (int step = 0; step < steps; ++step) {
    int* sums = step % 2 == 0 ? new int[n] : static_cast<int*>(std::malloc(n * sizeof(int)));
    lm::parallel_for(queue, n, [&](int i) {
      if (state[i] >= 0) sums[i] = state[i] + 1;
    });
    lm::parallel_for(queue, n, [&](int i) {
      if (state[i] >= 0) state[i] = sums[state[i] - step];
    });
    step % 2 == 0 ? delete[] sums : std::free(sums);
  }
  EXPECT_TRUE(is_simulated || copied() < 6.1) << copied();  // the first step's
  for (int i = 0; i < n; ++i) ASSERT_EQ(state[i], i + steps);
}

TEST_F(Scratch, WhatTheHostOrAnotherDeviceWroteIsKept) {
  lm::queue cpu(lm::device::find("cpu"));
  int seen[4] = {};
  for (int writer = 0; writer < 4; ++writer) {
    start_with(1);
    int* counts = static_cast<int*>(std::calloc(n, sizeof(int)));
    if (writer == 1) counts[n / 2] = 10;
    if (writer == 2) std::memset(counts, 1, n * sizeof(int));
    if (writer == 3) lm::parallel_for(cpu, 1, [&](int) { counts[n / 2] = 30; });
    lm::parallel_for(queue, n, [&](int i) { counts[i] += state[i] > 0 ? 1 : 0; });
    seen[writer] = counts[n / 2];
    std::free(counts);
  }
  EXPECT_THAT(seen, testing::ElementsAre(1, 11, 0x01010102, 31));
}

TEST_F(Scratch, AZeroedArrayIsNotSent) {
  start_with(0);
  int* counts = static_cast<int*>(std::calloc(n, sizeof(int)));
  lm::parallel_for(queue, n, [&](int i) { counts[i] += state[i] % 2; });
  const std::uint64_t sent = queue.stats().bytes_to_device;
  const int sum = std::accumulate(counts, counts + n, 0);
  std::free(counts);
  EXPECT_EQ(sent, 0);
  EXPECT_EQ(sum, n / 2);
}

TEST_F(Scratch, AnArrayOfAnotherSizeHasOtherBounds) {
  int seen[3] = {};
  for (int step = 0; step < 3; ++step) {
    start_with(0);
    const int count = n << step;
    int* wide = new int[count];
    lm::parallel_for(queue, count, [&](int i) { wide[i] = i; });
    lm::parallel_for(queue, n, [&](int i) { state[i] = wide[((state[i] + 1) << step) - 1]; });
    delete[] wide;
    seen[step] = state[n - 1];
  }
  EXPECT_THAT(seen, testing::ElementsAre(n - 1, 2 * n - 1, 4 * n - 1));
}

TEST_F(Scratch, OneRowOfATableKeepsItsBoundsWhileOtherDataChanges) {
  std::vector<int> forwards = counting(n), backwards(forwards.rbegin(), forwards.rend());
  const std::unique_ptr<int*[]> rows(new int*[2]{forwards.data(), backwards.data()});
  start_with(0);
  for (int step = 0; step < steps; ++step) {
    int* old = new int[n];
    lm::parallel_for(queue, n, [&](int i) { old[i] = state[i]; });
    lm::parallel_for(queue, n, [&, row = step % 2](int i) {
      const int cell = rows[row][i];
      if (state[cell] >= 0) state[cell] = old[cell] + 1;
    });
    delete[] old;
  }
  EXPECT_TRUE(is_simulated || copied() < 12.1) << copied();  // the first two steps' for each row
  for (int i = 0; i < n; ++i) ASSERT_EQ(state[i], i + steps);
}

}  // namespace
