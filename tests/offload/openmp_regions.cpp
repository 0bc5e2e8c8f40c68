// The loops of a parallel region become kernels if its threads do nothing of their own.
#include "openmp.hpp"

namespace {

using Regions = OpenMp;

TEST_F(Regions, ATimeLoopInsideOneCopiesOnce) {
  std::vector<int> a = in, b(n);
  int *now = a.data(), *next = b.data(), cell = 0, steps = 0;
  long total = 0;
  const lm::queue_stats before = lm::default_queue().stats();
#pragma omp parallel private(cell) firstprivate(now, next) reduction(+ : total)
  {
    int twice;  // NOLINT(cppcoreguidelines-init-variables)
    for (int step = 0; step < 10; ++step) {
#pragma omp for nowait
      for (int i = 0; i < n; ++i) {
        cell = now[i];
        twice = 2 * step;
        next[i] = cell + twice;
        total += 1;
      }
#pragma omp barrier
      std::swap(now, next);
#pragma omp single
      ++steps;
    }
  }
  EXPECT_LE(lm::default_queue().stats().bytes_to_device - before.bytes_to_device,
            (is_simulated ? 11 : 2) * n * sizeof(int));
  EXPECT_EQ(launches(), 10);
  EXPECT_EQ(std::tuple(a[n - 1], steps, total, now), std::tuple(n - 1 + 90, 10, 10L * n, a.data()));
}

[[gnu::noinline]] void double_all(int* values, int count) {
#pragma omp for
  for (int i = 0; i < count; ++i) values[i] *= 2;
}

TEST_F(Regions, OrphanedLoopsRunInsideAndOutside) {
  double_all(out.data(), n);
#pragma omp parallel
  double_all(out.data(), n);
  EXPECT_EQ(launches(), 2);
  std::vector<int> seen(threads);
#pragma omp parallel
  {
    seen[omp_get_thread_num()] = 1;
    double_all(out.data(), n);
  }
  EXPECT_EQ(launches(), 0);
  EXPECT_THAT(out, testing::Each(-8));
}

// In C's style. Only the second uses what its loop leaves.
[[gnu::noinline]] void add_squares(int* values, int count) {
  int i = 0, k = 0, sum = 0;
#pragma omp for
  for (i = 0; i < count; ++i) {
    sum = 0;
    for (k = 0; k < i % 5; ++k) sum += k * k;
    values[i] = sum;
  }
  for (k = 0; k < 2; ++k) values[k] = 7;
}

[[gnu::noinline]] int last_odd(const int* values, int count) {
  int found = -1;
#pragma omp for
  for (int i = 0; i < count; ++i)
    if (values[i] % 2 == 1) {
      found = i;
    }
  return found;
}

TEST_F(Regions, AnOrphanedLoopMayUseItsFunctionsVariables) {
  add_squares(out.data(), n);
  EXPECT_EQ(std::pair(out[1], out[n - 1]), std::pair(7, 14));
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(last_odd(in.data(), n), n - 1);
  EXPECT_EQ(launches(), 0);
}

// Its caller's threads each pass their own `scratch`.
[[gnu::noinline]] void through_scratch(const int* slot, int* scratch, int* values, int count) {
#pragma omp for
  for (int i = 0; i < count; ++i) {
    scratch[slot[i] % 2] = i;
    values[i] = scratch[slot[i] & 1];
  }
}

TEST_F(Regions, AThreadsOwnMemoryIsNotSharedByItems) {
  std::vector<int> scratch(2);
  through_scratch(in.data(), scratch.data(), out.data(), n);
  EXPECT_EQ(out, in);

  std::ranges::fill(out, 0);
#pragma omp parallel
  {
    std::vector<int> own(2);
#pragma omp for
    for (int i = 0; i < n; ++i) {
      own[in[i] % 2] = i;
      out[i] = own[in[i] & 1];
    }
  }
  EXPECT_EQ(out, in);
  EXPECT_EQ(launches(), 0);
}

// Only the launch can tell whether the iterations meet.
[[gnu::noinline]] void fill_with_stride(int* values, int stride, int count) {
#pragma omp parallel
  {
    int* own = values;
#pragma omp for schedule(static, 100)
    for (int i = 0; i < count; ++i) own[i * stride] = i;
  }
}

TEST_F(Regions, ARefusedLoopStillRuns) {
  fill_with_stride(out.data(), 2, 100);
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(out[198], 99);
  for (int time = 0; time < 2; ++time) {
    out[0] = -1;
    fill_with_stride(out.data(), 0, 100);
    EXPECT_EQ(out[0], 99);
  }
  EXPECT_EQ(launches(), 0);
}

}  // namespace
