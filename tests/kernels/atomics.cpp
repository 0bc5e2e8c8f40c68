#include "agreement.hpp"

#include <algorithm>
#include <atomic>

namespace {

template <class T>
class Atomics : public testing::Test {};
using Numbers = testing::Types<int, std::uint64_t, float, double>;
TYPED_TEST_SUITE(Atomics, Numbers);

TYPED_TEST(Atomics, ContendedUpdates) {
  using T = TypeParam;
  std::vector<T> cells{0, 1000, 500, 0, 0};
  lm::parallel_for(item_count, [&](int i) {
    lm::atomic_ref(cells[0]).fetch_add(2);
    lm::atomic_ref(cells[1]).fetch_sub(1);
    lm::atomic_ref(cells[2]).fetch_min(T(i) + 7);
    lm::atomic_ref(cells[3]).fetch_max(T(i));
    const std::atomic_ref counter(cells[4]);
    for (T seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 3);) {
    }
  });
  EXPECT_EQ(cells, (std::vector<T>{2 * item_count, 1000 - item_count, 7, item_count - 1, 3 * item_count}));
}

TEST(AtomicObjects, NeighbouringBytesAndShorts) {
  std::vector<std::uint8_t> bytes(4);
  std::vector<std::uint16_t> shorts(2);
  lm::parallel_for(256, [&](int i) {
    std::atomic_ref(bytes[i % 4]).fetch_add(i % 4 + 1);
    std::atomic_ref(shorts[i % 2]).fetch_or(1 << i % 16);
  });
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{64, 128, 192, 0}));
  EXPECT_EQ(shorts, (std::vector<std::uint16_t>{0x5555, 0xaaaa}));
}

TEST(AtomicObjects, CapturedAtomicHandsOutEachTicketOnce) {
  std::atomic<int> next = 0;
  std::vector<int> holders(item_count, -1);
  lm::parallel_for(item_count, [&](int i) {
    std::atomic_ref(holders[next++]).store(i, std::memory_order_release);
    std::atomic_thread_fence(std::memory_order_seq_cst);
  });
  EXPECT_EQ(next, item_count);
  std::ranges::sort(holders);
  for (int i = 0; i < item_count; ++i) ASSERT_EQ(holders[i], i);
}

TEST(AtomicObjects, EveryOperationReturnsTheOldValue) {
  auto exercise = [](std::int64_t& cell, std::int16_t& small, int i) {
    const lm::atomic_ref wide(cell);
    const std::atomic_ref narrow(small);
    std::int16_t expected = i % 2 ? 5 : 6;
    return std::array<std::int64_t, 10>{wide.exchange(noise(i)),
                                        wide.fetch_and(noise(i + 1)),
                                        wide.fetch_or(i),
                                        wide.fetch_xor(-i),
                                        wide.fetch_min(i),
                                        __atomic_fetch_nand(&cell, 77, __ATOMIC_ACQ_REL),
                                        wide.load(std::memory_order_acquire),
                                        narrow.compare_exchange_strong(expected, -9),
                                        narrow.exchange(expected),
                                        narrow.load()};
  };
  std::vector<std::int64_t> cells(item_count, 3);
  std::vector<std::int16_t> smalls(item_count + 1, 5);
  std::vector<std::array<std::int64_t, 10>> got(item_count);
  lm::parallel_for(item_count, [&](int i) { got[i] = exercise(cells[i], smalls[i], i); });
  for (int i = 0; i < item_count; ++i) {
    std::int64_t cell = 3;
    std::int16_t small = 5;
    ASSERT_EQ(got[i], exercise(cell, small, i));
  }
}

TEST(AtomicObjects, OnMemoryThatIsPrivateForSomeItems) {
  std::vector<int> shared(2), seen(item_count);
  lm::parallel_for(item_count, [&](int i) {
    int spare = 10;
    lm::atomic_ref<int>(i % 3 == 0 ? shared[i % 2] : spare).fetch_add(1);
    seen[i] = spare;
  });
  EXPECT_EQ(shared[0] + shared[1], (item_count + 2) / 3);
  for (int i = 0; i < item_count; ++i) ASSERT_EQ(seen[i], i % 3 == 0 ? 10 : 11);
}

TEST(AtomicObjects, AddDenormalFloats) {
  float sum = 0, largest_before = 0;
  lm::parallel_for(64, [&](int) { lm::atomic_ref(largest_before).fetch_max(lm::atomic_ref(sum).fetch_add(1e-40F)); });
  EXPECT_EQ(sum, 64 * 1e-40F);
  EXPECT_EQ(largest_before, 63 * 1e-40F);
}

TEST(AtomicObjects, OnPrivateMemory) {
  expect_same([](int i) {
    int cells[3] = {1, 2, 3};
    const int old = std::atomic_ref(cells[i % 3]).exchange(i);
    return results(old, cells[i / 3 % 3]);
  });
}

}  // namespace
