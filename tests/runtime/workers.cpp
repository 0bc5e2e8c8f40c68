// Which threads run a launch's chunks.
#include "backends/cpu/workers.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <thread>
#include <vector>

namespace lambent::detail {
namespace {

TEST(Workers, RunEachChunkOnceWhateverTheyExpect) {
  for (const int threads : {1, 2, 5}) {
    Workers workers(threads);
    for (const std::int64_t chunks : {1, 2, 3, 17, 1000})
      for (const float seconds : {0.F, 1.F}) {
        std::vector<std::atomic<int>> runs(chunks);
        Pace pace{seconds};
        workers.run(chunks, chunks, pace, [&](int, std::int64_t chunk) { ++runs[chunk]; });
        for (const std::atomic<int>& count : runs) ASSERT_EQ(count, 1);
      }
  }
}

// The two later chunks wait for each other, so this would hang on one thread.
TEST(Workers, BeginShortWorkOnTheCallerAndShareItOnceItProvesLong) {
  Workers workers(2);
  Pace pace{0};
  std::thread::id first;
  std::latch both(2);
  workers.run(3, 3, pace, [&](int, std::int64_t chunk) {
    if (chunk != 0) return both.arrive_and_wait();
    first = std::this_thread::get_id();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  EXPECT_EQ(first, std::this_thread::get_id());
  EXPECT_GT(pace.seconds, 0);
}

// The first chunk ends only when all the others have, those of its own thread's share among them.
TEST(Workers, TakeOverTheShareOfABusyThread) {
  Workers workers(2);
  Pace pace;
  std::latch others(15);
  workers.run(16, 16, pace, [&](int, std::int64_t chunk) { chunk == 0 ? others.wait() : others.count_down(); });
  EXPECT_TRUE(others.try_wait());
}

}  // namespace
}  // namespace lambent::detail
