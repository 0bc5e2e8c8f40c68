// Ranges and arrays that 32 bits cannot count.
#include "support/helpers.hpp"

#include <sys/mman.h>

#include <span>

namespace {

constexpr std::int64_t two_31 = std::int64_t{1} << 31, two_32 = 2 * two_31;

class Large : public OnDevice {
 protected:
  void SetUp() override {
    if (is_simulated) GTEST_SKIP() << "a simulator would take hours";
    const bool is_quick =
        device.info().is_gpu || (device.backend() == lm::backend::cpu && device.info().language_version != "baseline");
    if (!is_quick && std::getenv("LAMBENT_TEST_AT_LENGTH") == nullptr)
      GTEST_SKIP() << "set LAMBENT_TEST_AT_LENGTH to run it here";
  }

  // Counts the items near each end, and near each power of two that an index could wrap at.
  template <class Index>
  void expect_each_once(std::int64_t count) const {
    std::vector<int> visits(5 * 8), expected(visits.size());
    const auto last = static_cast<Index>(count - 1);
    lm::parallel_for(queue, count, [&](Index i) {
      const auto near = static_cast<std::uint32_t>(i + 4U);
      if (near % two_31 < 8) ++lm::atomic_ref(visits[(std::int64_t{i} + 4) / two_31 * 8 + near % 8]);
      if (i >= last - 1) ++lm::atomic_ref(visits[32 + (i - last + 1) % 8]);
    });
    for (std::int64_t k = 0; k < 24; ++k) {
      const std::int64_t index = k / 8 * two_31 + k % 8 - 4;
      expected[k] = index >= 0 && index < count ? 1 : 0;
    }
    expected[32] = expected[33] = 1;
    EXPECT_EQ(visits, expected) << count;
  }
};

TEST_F(Large, RangesEndWhereTheirIndexTypesDo) {
  expect_each_once<int>(two_31 - 1);
  expect_each_once<unsigned>(two_32 - 1);
  expect_each_once<std::int64_t>(two_31 + 1);
  expect_each_once<std::int64_t>(two_32 + 3);
}

TEST_F(Large, RangesOfRowsAndOfGroups) {
  std::int64_t last_of_rows = 0, last_of_groups = 0;
  lm::parallel_for(queue, lm::range{65'537, 65'539}, [&](int y, int x) {
    if (y == 65'536 && x == 65'538) last_of_rows = std::int64_t{y} * 65'539 + x;
  });
  EXPECT_EQ(last_of_rows, std::int64_t{65'537} * 65'539 - 1);
  lm::parallel_for(queue, lm::nd_range{two_32 + 256, 256}, [&](lm::item<1, 256> it) {
    if (it.global_id() == it.global_size() - 1) last_of_groups = it.global_id();
  });
  EXPECT_EQ(last_of_groups, two_32 + 255);
}

// Pages that nothing touches take no memory.
TEST_F(Large, AHostArrayOver4GiB) {
  constexpr std::int64_t count = two_32 / 4 + 1001, step = count / 1000;
  if (device.info().max_allocation_bytes < 2 * two_32) GTEST_SKIP() << "the device has too little memory";
  void* memory = mmap(nullptr, 4 * count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const std::span numbers(static_cast<int*>(memory), count);
  numbers.back() = 5;
  lm::parallel_for(queue, count, [=](int i) {
    if (i % step == 0 || i + 1 == std::ssize(numbers)) numbers[i] += i;
  });
  for (std::int64_t i = 0; i < count; i += step) ASSERT_EQ(numbers[i], i);
  EXPECT_EQ(numbers.back(), count + 4);
  munmap(memory, 4 * count);
}

}  // namespace
