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

// Kernels update `far` and `near`, and between them threads use only `near`.
class BesideKernels : public OpenMp {
 protected:
  void step_with(auto threads_work) {
    std::vector<int> far(std::size_t{16} * n);
    const std::uint64_t before = copied();
    for (int step = 1; step <= steps; ++step) {
#pragma omp parallel for
      for (int& each : far) ++each;
#pragma omp parallel for
      for (int i = 0; i < n; ++i) near[i] += i;
      threads_work(step);
    }
    far_copies = double(copied() - before) / double(far.size() * sizeof(int));
    EXPECT_THAT(far, testing::Each(steps));
  }

  static std::uint64_t copied() {
    const lm::queue_stats stats = lm::default_queue().stats();
    return stats.bytes_to_device + stats.bytes_to_host;
  }

  const int steps = 4;
  std::vector<int> near = std::vector<int>(n);
  double far_copies = 0;
};

TEST_F(BesideKernels, ThreadsFetchOnlyWhatTheyRead) {
  long sums[threads] = {};
  step_with([&](int) {
#pragma omp parallel
    {
      long sum = 0;
#pragma omp for schedule(dynamic, 100)
      for (int i = 0; i < n; ++i) sum += near[in[i]];
      sums[omp_get_thread_num()] += sum;
    }
  });
  EXPECT_LT(far_copies, is_simulated ? 2 : 1.5);
  EXPECT_EQ(std::accumulate(sums, sums + threads, 0L), 10L * n * (n - 1) / 2);
}

TEST_F(BesideKernels, KernelsSeeWhatThreadsWrite) {
  int last = 0;
  step_with([&](int) {
#pragma omp parallel reduction(max : last)
    {
#pragma omp for
      for (int i = 0; i < n; ++i) near[i] += omp_get_num_threads();
      last = near[n - 1 - omp_get_thread_num()];
    }
  });
  EXPECT_LT(far_copies, is_simulated ? 2 : 1.8);
  EXPECT_EQ(last, steps * (n - 1 + threads));
  for (int i = 0; i < n; ++i) ASSERT_EQ(near[i], steps * (i + threads));
}

TEST_F(BesideKernels, ThreadsThatWorkLongOrSynchroniseStayRight) {
  std::atomic<long> total = 0;
  step_with([&](int step) {
#pragma omp parallel
    {
      long sum = 0;
      for (int turn = 0; turn < 20 * n; ++turn) sum += near[in[(turn + omp_get_thread_num()) % n]] > 0 ? 1 : 0;
      total.fetch_add(sum, step % 2 == 0 ? std::memory_order_relaxed : std::memory_order_seq_cst);
    }
  });
  EXPECT_EQ(total, 20L * (n - 1) * threads * steps);
}

TEST_F(BesideKernels, ThreadsMayFreeAResidentArray) {
  int seen[2] = {};
  for (int& each : seen) {
    int* const cells = new int[n]{7};
#pragma omp parallel for
    for (int i = 0; i < n; ++i) cells[i] += 1;
#pragma omp parallel
    if (omp_get_thread_num() == 1) {
      each = cells[0];
      delete[] cells;
    }
  }
  EXPECT_THAT(seen, testing::Each(8));
}

TEST_F(Threads, ABarrierShowsOneThreadsLaunchToTheOthers) {
  int seen = 0;
#pragma omp parallel
  {
    if (own_number() == 0) lm::parallel_for(n, [&](int i) { out[i] = i; });
#pragma omp barrier
    if (own_number() == 1) seen = out[n - 1];
#pragma omp barrier
  }
  EXPECT_EQ(seen, n - 1);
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
