// What depends on threads keeps them, and sees what kernels have written.
#include "openmp.hpp"

#include <atomic>
#include <mutex>
#include <random>
#include <set>

namespace {

using Threads = OpenMp;

int per_thread = 0;
#pragma omp threadprivate(per_thread)

[[gnu::noinline]] int own_number() { return omp_get_thread_num(); }

TEST_F(Threads, TheyAreStillThere) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < n; ++i) out[i] = own_number();
  EXPECT_EQ(std::set(out.begin(), out.end()).size(), threads);

  int count = 0;
  std::vector<int> seen(threads);
#pragma omp parallel
  {
    seen[own_number()] = 1;
#pragma omp for
    for (int i = 0; i < n; ++i) out[i] = i;
  }
#pragma omp parallel
  {
#pragma omp atomic
    ++count;
#pragma omp for
    for (int i = 0; i < n; ++i) out[i] = i;
  }
#pragma omp parallel reduction(+ : count)
  {
    per_thread = 0;
#pragma omp for schedule(static)
    for (int i = 0; i < n; ++i) per_thread = 1;
    count += per_thread;
  }
  EXPECT_THAT(seen, testing::Each(1));
  EXPECT_EQ(count, 2 * threads);
  EXPECT_EQ(launches(), 0);
}

TEST_F(Threads, LocksAndOrderHoldBesideResidentArrays) {
  std::vector<int> order;
  std::mutex mutex;
  long sum = 0;
  for (int round = 1; round <= 2; ++round) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) out[i] = round;
    EXPECT_EQ(launches(), 1);
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
#pragma omp critical
      sum += out[i]++;
    }
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
      const std::lock_guard lock(mutex);
      sum += out[i];
    }
#pragma omp parallel for ordered
    for (int i = 0; i < 4; ++i) {
#pragma omp ordered
      order.push_back(i + out[i]);
    }
#pragma omp parallel
#pragma omp single
#pragma omp task
    order.push_back(out[n - 1]);
    EXPECT_EQ(launches(), 0);
  }
  EXPECT_EQ(sum, 8L * n);
  EXPECT_THAT(order, testing::ElementsAre(2, 3, 4, 5, 2, 3, 4, 5, 6, 3));
}

TEST_F(Threads, ASpinLockStays) {
  std::atomic<int> is_held = 0;
#pragma omp parallel for
  for (int i = 0; i < 1000; ++i) {
    while (is_held.exchange(1) != 0) {
    }
    out[in[i] % 2] = out[in[i] % 2] * 3 % 7;
    is_held = 0;
  }
  EXPECT_EQ(out[0], -2);
  EXPECT_EQ(launches(), 0);
}

TEST_F(Threads, EachKeepsItsGenerator) {
  std::minstd_rand seeded(5), fresh;
#pragma omp parallel for firstprivate(seeded) schedule(static)
  for (int i = 0; i < n; ++i) out[i] = int(seeded());
  EXPECT_NE(out[0], out[1]);
#pragma omp parallel for private(fresh) schedule(static)
  for (int i = 0; i < n; ++i) out[i] = int(fresh());
  EXPECT_NE(out[0], out[1]);
  EXPECT_EQ(launches(), 0);
}

[[gnu::noinline]] void follow(std::vector<int>& values, const std::vector<int>& earlier, bool is_parallel, int count) {
#pragma omp parallel for if (is_parallel) num_threads(count)
  for (std::size_t i = 1; i < values.size(); ++i) values[i] = values[earlier[i - 1]] + 1;
}

TEST_F(Threads, AProgramMayCountOnOneThread) {
  for (const bool is_parallel : {false, true}) {
    std::ranges::fill(out, 0);
    follow(out, in, is_parallel, is_parallel ? 1 : 2);
    EXPECT_EQ(out, in);
  }
  omp_set_num_threads(1);
  std::ranges::fill(out, 0);
#pragma omp parallel for
  for (int i = 1; i < n; ++i) out[i] = out[in[i - 1]] + 1;
  EXPECT_EQ(out, in);
  EXPECT_EQ(launches(), 0);
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] = 1;
  EXPECT_EQ(launches(), 1);
}

}  // namespace
