// What `cpu` and `host` find in a checked kernel besides bounds, and what they must let pass.
#include "support/helpers.hpp"

#include <atomic>
#include <span>

namespace {

using testing::Each;

class Watching : public OnDevice {
 protected:
  void SetUp() override {
    if (has_own_memory) GTEST_SKIP() << "only cpu and host watch their items";
  }

  void in_groups(auto&& body) const { lm::parallel_for(queue, lm::nd_range{32, 8}, body); }
  std::string failure_in_groups(auto&& body) const {
    return thrown<lm::kernel_error>([&] { in_groups(body); });
  }

  std::vector<int> cells = counting(32);
};

std::string on_line(int line) { return "races.cpp:" + std::to_string(line); }

TEST_F(Watching, ARaceNamesBothItemsAndBothLines) {
  std::span<const int> from = cells;
  const std::vector<int> after = counting(31, 1);
  const int line = __LINE__ + 2;
  const auto shift = [&](int i) {
    const int next = from[after[i]];
    cells[i] = next;
  };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::parallel_for(queue, 31, shift); }),
              mentions("item 1 wrote cells[1] at", on_line(line + 1), "item 0 read from there at", on_line(line)));
  const std::vector<int> apart = counting(32);
  from = apart;
  lm::parallel_for(queue, 31, shift);
  EXPECT_EQ(cells[30], 31);
}

TEST_F(Watching, RowsRaceOnlyWhereTheyOverlap) {
  int pitch = 8;
  const auto fill = [&] { lm::parallel_for(queue, lm::range{4, 8}, [&](int y, int x) { cells[y * pitch + x] = -y; }); };
  fill();
  pitch = 7;
  EXPECT_THAT(thrown<lm::kernel_error>(fill), mentions("item (1, 0) wrote cells[7]", "item (0, 7) wrote cells"));
}

TEST_F(Watching, AHistogramNeedsAtomicsThroughout) {
  std::vector<int> bins(4);
  int plain_item = -1;
  const auto count = [&] {
    lm::parallel_for(queue, 32, [&](int i) { i == plain_item ? ++bins[i % 4] : ++lm::atomic_ref<int>(bins[i % 4]); });
  };
  count();
  EXPECT_THAT(bins, Each(8));
  for (plain_item = 0; plain_item < 32; plain_item += 31) {
    EXPECT_THAT(thrown<lm::kernel_error>(count), mentions("race", "bins[" + std::to_string(plain_item % 4) + "]"));
  }
}

TEST_F(Watching, ItemsMayAgreeOnAValueAndWriteNeighbouringBytes) {
  std::vector<char> marks(32);
  bool found = false;
  lm::parallel_for(queue, 32, [&](int i) {
    if (!found && cells[i] % 3 == 1) found = true;
    marks[cells[i] * 5 % 32] = 1;
  });
  EXPECT_TRUE(found);
  EXPECT_THAT(marks, Each(1));
}

TEST_F(Watching, ARaceOnAMemberNamesIt) {
  struct {
    int first = 0, last = 0;
  } seen;
  const auto note = [&](int i) { (i == 0 ? seen.first = 1 : seen.last = i); };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::parallel_for(queue, 3, note); }),
              mentions("item 2 wrote seen.last at", "item 1 wrote seen.last there"));
}

TEST_F(Watching, ALockOrdersWhatItHoldsAndNoMore) {
  std::atomic<int> lock = 0;
  bool is_outside = false;
  const auto add = [&] {
    lm::parallel_for(queue, 32, [&](int i) {
      while (lock.exchange(1, std::memory_order_acquire) != 0) {
      }
      if (!is_outside) cells[i % 2] = cells[i % 2] % 1000 + i;
      lock.store(0, std::memory_order_release);
      if (is_outside) cells[i % 2] = cells[i % 2] % 1000 + i;
    });
  };
  add();
  EXPECT_EQ(cells[0], 240);
  is_outside = true;
  EXPECT_THAT(thrown<lm::kernel_error>(add), mentions("race", "item 2 read cells[0]"));
}

TEST_F(Watching, ABarrierOrdersAGroupButNotTwo) {
  int barriers = 2, reach = 0;
  const auto rotate = [&](lm::item<1> it) {
    auto& tile = it.local<int[8]>();
    tile[it.local_id()] = 0;
    it.barrier();
    tile[it.local_id()] = cells[it.global_id() ^ reach];
    if (barriers > 0) it.barrier();
    const int next = tile[(it.local_id() + 1) % 8];
    if (barriers > 1) it.barrier();
    cells[it.global_id()] = tile[it.local_id()] = next;
  };
  in_groups(rotate);
  EXPECT_EQ(cells[7], 0);
  reach = 1;
  in_groups(rotate);
  reach = 8;
  EXPECT_THAT(failure_in_groups(rotate), mentions("item 8 read cells[0]", "item 0 wrote cells", "two launches"));
  reach = 0, barriers = 1;
  EXPECT_THAT(failure_in_groups(rotate), mentions("item 1 wrote tile[1]", "item 0 read tile", "put a barrier"));
}

TEST_F(Watching, LocalMemoryIsUnsetInEachGroupAndInEachRound) {
  const lm::local_array<int> sums(8);
  int lazy_item = -1, lazy_round = -1;
  const auto add = [&](lm::item<1> it) {
    if (it.global_id() != lazy_item) sums[it.local_id()] = 0;
    for (int round = 0; round < 2; ++round) {
      auto& step = it.local<int>();
      if (it.local_id() == 0 && round != lazy_round) step = 1;
      it.barrier();
      sums[it.local_id()] += step;
    }
    cells[it.global_id()] = sums[it.local_id()];
  };
  in_groups(add);
  EXPECT_THAT(cells, Each(2));
  lazy_item = 19;
  EXPECT_THAT(failure_in_groups(add), mentions("item 19 ", "read sums[3]", "no item of its group has set"));
  lazy_item = -1, lazy_round = 1;
  EXPECT_THAT(failure_in_groups(add), mentions("item 0 ", "read step[0]", "no item of its group has set"));
}

TEST_F(Watching, PaddingMayBeCopiedFromLocalMemory) {
  struct Padded {
    int key;
    double weight;
  };
  std::vector<Padded> results(32);
  in_groups([&](lm::item<1> it) {
    auto& tile = it.local<Padded[8]>();
    tile[it.local_id()].key = it.local_id();
    tile[it.local_id()].weight = 1;
    it.barrier();
    Padded other = tile[7 - it.local_id()];
    other.weight *= 2;
    results[it.global_id()] = other;
  });
  EXPECT_EQ(results[9].key, 6);
}

TEST_F(Watching, EveryItemMustReachTheSameBarrier) {
  int leaver = -1, stray = -1;
  const int line = __LINE__ + 3;
  const auto meet = [&](lm::item<1> it) {
    if (it.global_id() == leaver) return;
    if (it.global_id() == stray) it.barrier();
    it.barrier();
  };
  in_groups(meet);
  leaver = 11;
  EXPECT_THAT(failure_in_groups(meet),
              mentions("item 8 reached the barrier at", on_line(line + 1), "item 11 reached its end"));
  leaver = -1, stray = 16;
  EXPECT_THAT(failure_in_groups(meet), mentions("item 16 ", on_line(line), "item 17 ", on_line(line + 1)));
}

}  // namespace
