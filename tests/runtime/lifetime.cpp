// Launches from unusual places: other threads' tasks, a child of fork, a loop that never ends.
#include "support/helpers.hpp"

#include <malloc.h>
#include <sys/wait.h>
#include <tbb/parallel_for.h>
#include <unistd.h>

#include <thread>

namespace {

using Lifetime = OnDevice;

// Long enough for `cpu` to use its threads.
bool fills(const lm::queue& queue) {
  const int count = 1 << 18;
  std::vector<int> numbers(count);
  lm::parallel_for(queue, count, [&](int i) { numbers[i] = i; });
  return numbers == counting(count);
}

TEST_F(Lifetime, ALaunchMayComeFromATbbTask) {
  if (is_simulated) GTEST_SKIP() << "the simulator runs one kernel at a time";
  const lm::buffer<int> shared(1000);
  std::atomic<int> right = 0;
  tbb::parallel_for(0, 16, [&](int) {
    right += fills(queue) ? 1 : 0;
    lm::parallel_for(queue, 1000, [=](int i) { ++shared[i]; });
  });
  EXPECT_EQ(right, 16);
  EXPECT_THAT(shared.to_vector(), testing::Each(16));
}

TEST_F(Lifetime, QueuesAndTheirThreadsMayEndWithWorkInFlight) {
  if (is_simulated) GTEST_SKIP() << "the simulator runs one kernel at a time";
  const lm::buffer<int> totals(1000);
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 5; ++round) {
        const lm::buffer<int> terms(counting(1000));
        lm::parallel_for(lm::queue(device), 1000, [=](int i) { totals[i] += terms[i] - i + 1; });
      }
    });
  }
  threads.clear();
  EXPECT_THAT(totals.to_vector(), testing::Each(40));
}

TEST_F(Lifetime, AfterForkTheProcessorWorksAndAGpuFailsAtOnce) {
  if (is_simulated) GTEST_SKIP() << "the simulator has exit handlers of its own";
  const lm::queue processor(lm::device::find("cpu"));
  const lm::buffer<int> cells(100);
  lm::parallel_for(queue, 100, [=](int i) { cells[i] = i; });
  ASSERT_TRUE(fills(queue) && fills(processor));
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    EXPECT_TRUE(fills(processor));
    if (has_own_memory) {
      EXPECT_THAT(thrown<lm::device_error>([&] { fills(queue); }), mentions("fork()", "cpu"));
      EXPECT_THAT(thrown<lm::device_error>([&] { lm::queue{device}; }), mentions("fork()"));
      EXPECT_THAT(thrown<lm::device_error>([&] { cells.to_vector(); }), mentions("fork()"));
    } else {
      EXPECT_TRUE(fills(queue) && cells.to_vector() == counting(100));
    }
    std::fflush(nullptr);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(cells.to_vector(), counting(100));
}

TEST_F(Lifetime, AMillionLaunchesLeakNothing) {
  const bool is_slow = (has_own_memory && !device.info().is_gpu) || is_brief;
  const int launches = is_simulated ? 2000 : is_slow ? 20'000 : 1'000'000;
  const lm::queue timed(device, lm::profiling);
  const lm::buffer<int> count(1);
  std::vector<int> on_host(1);
  const auto launch = [&](int number) {
    for (int k = 0; k < number; ++k) {
      const lm::event done = lm::parallel_for(k % 100 == 0 ? timed : queue, 1, [=](int i) { ++count[i]; });
      if (k % 500 != 0) continue;
      done.ready();
      const lm::buffer<int> brief(on_host);
      lm::parallel_for(queue, 1, [&](int i) { on_host[i] = brief[i] + count[i]; });
    }
    queue.wait();
    timed.stats();
    return mallinfo2().uordblks + mallinfo2().hblkhd;
  };
  const std::size_t warm = launch(launches / 10), after = launch(launches);
  EXPECT_EQ(count[0], launches + launches / 10);
  EXPECT_LT(after, warm + (256 << 10));
}

}  // namespace
