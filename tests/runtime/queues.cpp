// Devices, queues and events: work that shares a buffer is ordered across all of them, and across threads.
#include "support/helpers.hpp"

#include <algorithm>
#include <thread>

namespace {

using Queues = OnDevice;

// Steps do not commute, so any reordering shows.
constexpr unsigned stepped(unsigned value, unsigned step) { return value * 31 + step; }

lm::event advance(const lm::queue& queue, const lm::buffer<unsigned>& state, unsigned step) {
  return lm::parallel_for(queue, state.size(), [=](int i) { state[i] = stepped(state[i], step); });
}

void expect_ordered(const std::vector<lm::queue>& queues, int size) {
  const lm::buffer<unsigned> state(size);
  unsigned expected = 0;
  for (unsigned step = 0; step < 4 * queues.size(); ++step) {
    advance(queues[step % queues.size()], state, step);
    expected = stepped(expected, step);
  }
  EXPECT_TRUE(state.to_vector() == std::vector<unsigned>(size, expected));
}

TEST_F(Queues, DevicesAreFoundByTheirIds) {
  const std::vector<lm::device> all = lm::devices();
  EXPECT_EQ(std::count(all.begin(), all.end(), device), 1);
  for (const lm::device& listed : all) {
    EXPECT_EQ(lm::device::find(listed.id()), listed);
    EXPECT_FALSE(listed.info().name.empty());
    EXPECT_GT(listed.info().compute_units, 0);
    EXPECT_GT(listed.info().max_allocation_bytes, 0U);
  }
  EXPECT_EQ(lm::device::find(" CPU ").backend(), lm::backend::cpu);
  EXPECT_THAT(thrown<lm::usage_error>([] { lm::device::find("gpu"); }), mentions("'gpu'", "cuda", "host"));
  EXPECT_THAT(thrown<lm::device_error>([] { lm::device::find("opencl:99"); }), mentions("queues.cpp", "opencl:99"));
  EXPECT_EQ(queue.device(), device);
  EXPECT_EQ(queue.native() != nullptr, has_own_memory);
}

TEST_F(Queues, WorkIsOrderedAcrossQueues) {
  expect_ordered({queue, lm::queue(device), lm::queue(device)}, is_simulated ? 64 : 1 << 20);
}

TEST_F(Queues, WorkIsOrderedAcrossDevices) {
  std::vector<lm::queue> queues;
  for (const lm::device& other : lm::devices()) queues.insert(queues.end(), {lm::queue(other), queue});
  expect_ordered(queues, 1000);
}

TEST_F(Queues, AWriteWaitsForReadsOnOtherQueues) {
  const int size = is_simulated ? 64 : 1 << 20;
  const lm::buffer<unsigned> state(std::vector<unsigned>(size, 1)), total(size);
  const lm::queue reader(device);
  for (int pass = 0; pass < 10; ++pass) lm::parallel_for(reader, size, [=](int i) { total[i] += state[i]; });
  advance(queue, state, 0);
  EXPECT_TRUE(total.to_vector() == std::vector<unsigned>(size, 10));
  EXPECT_EQ(state.read()[0], 31U);
}

TEST_F(Queues, ReadingOnOneDeviceLeavesAnotherCopyValid) {
  const lm::buffer<int> in(counting(100)), out(100);
  const auto body = [=](int i) { out[i] = in[i]; };
  for (const lm::queue& next : {queue, lm::queue(lm::device::find("host")), queue}) lm::parallel_for(next, 100, body);
  EXPECT_EQ(queue.stats().bytes_to_device, has_own_memory ? 400U : 0U);
  EXPECT_EQ(out.to_vector(), counting(100));
}

TEST_F(Queues, EventsBecomeReady) {
  EXPECT_TRUE(lm::event().ready());
  const lm::buffer<unsigned> state(1000);
  const lm::event waited = advance(queue, state, 1);
  waited.wait();
  EXPECT_TRUE(waited.ready());

  for (const lm::device& other : {device, lm::device::find("cpu")}) {
    const lm::queue follower(other);
    const lm::event earlier = advance(queue, state, 1);
    follower.wait_for(earlier);
    follower.wait();
    EXPECT_TRUE(earlier.ready());
  }

  const lm::event polled = advance(queue, state, 1);
  while (!polled.ready()) std::this_thread::yield();
  EXPECT_EQ(state.read()[0], stepped(stepped(stepped(1, 1), 1), 1));
}

TEST_F(Queues, TimesNeedProfiling) {
  const lm::buffer<unsigned> state(1000);
  const lm::queue timed(device, lm::profiling);
  const lm::event first = advance(timed, state, 1), second = advance(timed, state, 2);
  EXPECT_GT(first.elapsed().count(), 0);
  EXPECT_DOUBLE_EQ(timed.stats().kernel_time.count(), (first.elapsed() + second.elapsed()).count());
  EXPECT_THAT(thrown<lm::usage_error>([&] { advance(queue, state, 3).elapsed(); }), mentions("profiling"));
}

TEST_F(Queues, ThreadsShareQueuesAndBuffers) {
  if (is_simulated) GTEST_SKIP() << "Oclgrind is not thread-safe";
  constexpr int thread_count = 6, rounds = 40, size = 500;
  const lm::buffer<int> left(size), right(size);
  std::vector<std::vector<int>> own(thread_count, std::vector<int>(size));
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      const lm::queue mine = thread % 3 == 0 ? queue : lm::queue(thread % 3 == 1 ? device : lm::device::find("cpu"));
      // Half of the threads name the buffers in the opposite order.
      const lm::buffer<int> first = thread % 2 == 0 ? left : right, second = thread % 2 == 0 ? right : left;
      std::vector<int>& counts = own[thread];
      for (int round = 0; round < rounds; ++round) {
        lm::parallel_for(mine, size, [&](int i) { ++first[i], ++second[i]; });
        lm::parallel_for(mine, size, [&](int i) { ++counts[i]; });
      }
    });
  }
  threads.clear();
  EXPECT_EQ(left.to_vector(), std::vector<int>(size, thread_count * rounds));
  EXPECT_EQ(right.to_vector(), left.to_vector());
  EXPECT_EQ(own, std::vector(thread_count, std::vector<int>(size, rounds)));
  EXPECT_EQ(queue.stats().launches, 2U * 2 * rounds);
}

}  // namespace
