// A launch moves only the parts of its host arrays that its items can reach.
#include "support/helpers.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <span>

namespace {

class Parts : public OnDevice {
 protected:
  static constexpr std::size_t gibibyte = std::size_t{1} << 30, page = 4096;

  // Any use of it, by a copy as by a kernel, crashes outside the pages that `open` has been given.
  void* const memory = mmap(nullptr, gibibyte, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::span<int> huge{static_cast<int*>(memory), gibibyte / sizeof(int)};

  ~Parts() override { munmap(memory, gibibyte); }

  int& open(std::size_t index) const {
    EXPECT_EQ(mprotect(static_cast<char*>(memory) + index * sizeof(int) / page * page, page, PROT_READ | PROT_WRITE),
              0);
    return huge[index];
  }
};

TEST_F(Parts, TenItemsOverAGibibyteMoveTenElements) {
  const int first = 100'000'000;
  for (int i = 0; i < 10; ++i) open(first + i) = i;
  lm::parallel_for(queue, 10, [=, huge = huge](int i) { huge[first + i] *= 3; });
  EXPECT_THAT(huge.subspan(first, 11), testing::ElementsAre(0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 0));
  expect_copied(40, 40);
}

TEST_F(Parts, WhatIsOnlyReadDoesNotComeBack) {
  const std::size_t far = 1 << 17;
  for (int i = 0; i < 12; ++i) open(far + i) = i * i;
  open(0);
  lm::parallel_for(queue, 10, [=, huge = huge](int i) { huge[i] = huge[far + i + 2] - huge[far + i]; });
  EXPECT_THAT(huge.first(10), testing::ElementsAre(4, 8, 12, 16, 20, 24, 28, 32, 36, 40));
  expect_copied(40 + 48, 40);
}

TEST_F(Parts, TheGapsBetweenDistantRowsStayBehind) {
  const std::size_t width = 100'000;
  for (std::size_t y = 1; y <= 3; ++y) open(y * width + 5) = 1, open(y * width + 6) = 2;
  lm::parallel_for(queue, lm::range{3, 2}, [=, huge = huge](int y, int x) { huge[(y + 1) * width + x + 5] += y; });
  EXPECT_EQ(huge[width + 5], 1);
  EXPECT_EQ(huge[3 * width + 6], 4);
  expect_copied(24, 24);
}

TEST_F(Parts, AnUnprovenIndexMovesItsArrayWhole) {
  const std::vector<int> table = counting(1000), index{999, 0, 500};
  std::vector<int> out(1000, -1);
  lm::parallel_for(queue, 3, [&](int i) { out[i] = table[index[i]]; });
  EXPECT_THAT(std::span(out).first(4), testing::ElementsAre(999, 0, 500, -1));
  expect_copied(4000 + 12, 12);
}

TEST_F(Parts, AnArrayKeepsItsEnds) {
  std::vector<int> values = counting(1000), out(5);
  lm::parallel_for(queue, 5, [&](int i) {
    const int* own = &values[701 + i];
    out[i] = *own + static_cast<int>(values.data() + values.size() - own) + (own > values.data() ? 1 : 0);
  });
  EXPECT_THAT(out, testing::Each(1001));
}

TEST_F(Parts, NestedArraysKeepTheirAlignmentToo) {
  alignas(64) const char letters[192] = {1};
  const std::vector<std::span<const char>> words{{letters + 1, 3}, {letters + 16, 5}, {letters + 128, 7}};
  std::vector<int> remainders(3);
  lm::parallel_for(queue, 3, [&](int i) {
    remainders[i] = static_cast<int>(reinterpret_cast<std::uintptr_t>(words[i].data()) % 64) + words[i][0];
  });
  EXPECT_EQ(remainders[1] % 16, 0);
  EXPECT_EQ(remainders[2], 0);
}

TEST_F(Parts, SpansThatOverlapStillDo) {
  std::vector<int> values = counting(1000);
  const std::span<int> all = values, later = all.subspan(500);
  lm::parallel_for(queue, 4, [&](int i) {
    all[600 + i] = -i;
    later[200 + i] = later[100 + i] - 1;
  });
  EXPECT_THAT(all.subspan(699, 6), testing::ElementsAre(699, -1, -2, -3, -4, 704));
}

}  // namespace
