// Futures and prefetches: copies that go on in the background still take their place in the order of submission.
#include "support/helpers.hpp"

namespace {

class Transfers : public OnDevice {
 protected:
  // Large enough to be pinned, or copied by a thread.
  const int size = is_simulated ? 64 : 1 << 20;

  static void add(const lm::queue& on, const lm::buffer<int>& values, int amount) {
    lm::parallel_for(on, values.size(), [=](int i) { values[i] += amount; });
  }
};

TEST_F(Transfers, LaterWritersDoNotChangeASnapshot) {
  const lm::queue writer(device), reader(device);
  const lm::buffer<int> values(counting(size));
  std::vector<lm::future<std::vector<int>>> snapshots;
  for (int round = 0; round < 4; ++round) {
    snapshots.push_back(values.to_vector_async(round % 2 == 0 ? reader : queue));
    add(writer, values, 1);
  }
  values[0] = -1;
  for (int round = 0; round < 4; ++round) {
    EXPECT_TRUE(snapshots[round].get() == counting(size, round)) << round;
    EXPECT_TRUE(snapshots[round].ready());
  }
}

TEST_F(Transfers, ASnapshotMovesOnlyItsSubspan) {
  const lm::buffer<int> values(100);
  lm::parallel_for(queue, 100, [=](int i) { values[i] = i; });
  EXPECT_EQ(values.subspan(7, 5).to_vector_async(queue).get(), counting(5, 7));
  expect_copied(0, 20);
  EXPECT_EQ(values.to_vector_async(lm::queue(lm::device::find("cpu"))).get(), counting(100));
  EXPECT_TRUE(lm::buffer<int>().to_vector_async(queue).get().empty());
}

TEST_F(Transfers, AFutureOutlivesItsBufferAndQueueOrIsDropped) {
  const auto start = [&](int amount) {
    const lm::queue own(device);
    const lm::buffer<int> values(counting(size));
    add(own, values, amount);
    return values.to_vector_async(own);
  };
  start(1);
  const auto kept = start(2);
  start(3);
  kept.wait();
  EXPECT_TRUE(kept.get() == counting(size, 2));
}

TEST_F(Transfers, ASnapshotConflictsWithAWritableView) {
  const lm::buffer<int> values(4);
  const auto view = values.write();
  EXPECT_THAT(thrown<lm::usage_error>([&] { values.to_vector_async(queue); }), mentions("transfers.cpp", "write()"));
}

TEST_F(Transfers, UsersOfAPrefetchedBufferFollowTheCopy) {
  const lm::buffer<int> values(counting(size));
  const lm::queue other(device);
  for (int round = 1; round <= 3; ++round) {
    const lm::event copied = values.prefetch(queue);
    if (round == 2) values[0] = 1;  // as it is already, but the copy is then out of date
    add(other, values, 1);
    EXPECT_TRUE(values.to_vector() == counting(size, round));
    EXPECT_TRUE(copied.ready());
    values.write();
  }
  EXPECT_EQ(queue.stats().bytes_to_device, has_own_memory ? 3 * sizeof(int) * size : 0);
  lm::buffer<int>(counting(size)).prefetch(queue);
  queue.wait();
}

}  // namespace
