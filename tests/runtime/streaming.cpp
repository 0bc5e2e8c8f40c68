// Launches over host arrays that do not fit the device. The sizes follow LAMBENT_MEMORY_LIMIT.
#include "support/helpers.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <ranges>
#include <span>
#include <stdexcept>

namespace {

class Streaming : public OnDevice {
 protected:
  // Of ints that take a quarter more than the device has.
  int size = 0;

  void SetUp() override {
    if (!has_own_memory || is_simulated) GTEST_SKIP() << "the device copies nothing, or is too slow for large arrays";
    if (std::getenv("LAMBENT_MEMORY_LIMIT") == nullptr) GTEST_SKIP() << "the device is too large to fill";
    size = static_cast<int>(device.info().global_memory_bytes / 16 * 5 + 123);
  }

  static int mistakes(std::span<const int> results, auto&& expected) {
    int count = 0;
    for (int i = 0; i < std::ssize(results); ++i) count += results[i] != expected(i) ? 1 : 0;
    return count;
  }
};

TEST_F(Streaming, IsOneLaunchThatMovesEachByteOnce) {
  const lm::queue timed(device, lm::profiling);
  const std::vector<int> a = counting(size), b = counting(size, 5);
  std::vector<int> c(size);
  const lm::event done = lm::parallel_for(timed, size, [&](int i) { c[i] = a[i] + b[i]; });
  EXPECT_EQ(mistakes(c, [](int i) { return 2 * i + 5; }), 0);
  const lm::queue_stats stats = timed.stats();
  EXPECT_EQ(stats.launches, 1U);
  EXPECT_EQ(stats.bytes_to_device, 2 * sizeof(int) * size);
  EXPECT_EQ(stats.bytes_to_host, sizeof(int) * size);
  EXPECT_NEAR(done.elapsed().count(), stats.kernel_time.count(), 1e-9);
}

TEST_F(Streaming, PointersPassThroughLikeVectors) {
  const std::vector<int> in = counting(size);
  std::vector<int> out(size);
  lm::parallel_for(queue, size, [from = in.data() + size, to = out.data() - 5](int i) { to[i + 5] += from[-1 - i]; });
  EXPECT_EQ(mistakes(out, [&](int i) { return size - 1 - i; }), 0);
}

TEST_F(Streaming, StencilsSeeAcrossChunksAndUnwrittenElementsSurvive) {
  const int width = 331, rows = size / width;
  const std::vector<int> in = counting(size);
  std::vector<int> out = counting(size, 7);
  lm::parallel_for(queue, lm::range{rows, width}, [&](int y, int x) {
    if (y > 1 && y + 1 < rows) out[y * width + x] += in[(y + 1) * width + x] - in[(y - 2) * width + x];
  });
  EXPECT_EQ(mistakes(out, [&](int i) { return i + 7 + (i >= 2 * width && i < (rows - 1) * width ? 3 * width : 0); }),
            0);
}

TEST_F(Streaming, RunsBackwardsAndAlongRows) {
  const int width = 100;
  std::vector<int> matrix = counting(size), sums(size / width);
  lm::parallel_for(queue, size, [&, last = size - 1](int i) { matrix[last - i] = i % 7; });
  EXPECT_EQ(mistakes(matrix, [&](int i) { return (size - 1 - i) % 7; }), 0);
  lm::parallel_for(queue, sums.size(), [&](int y) {
    for (int x = 0; x < width; ++x) sums[y] += matrix[y * width + x];
  });
  EXPECT_EQ(mistakes(sums, [&](int y) { return std::reduce(&matrix[y * width], &matrix[y * width] + width); }), 0);
}

// Each chunk brings back elements of its neighbours that it has not written.
TEST_F(Streaming, ChunksThatWriteAmongEachOtherLoseNothing) {
  const int shift = 2001, items = (size - shift) / 2;
  std::vector<int> values(size);
  lm::parallel_for(queue, items, [&](int i) { values[2 * i] += 1, values[2 * i + shift] += 2; });
  const auto expected = [&](int i) {
    return i % 2 == 0 ? (i < 2 * items ? 1 : 0) : (i >= shift && i < 2 * items + shift ? 2 : 0);
  };
  EXPECT_EQ(mistakes(values, expected), 0);
}

TEST_F(Streaming, TablesCountersAndBuffersStayOnTheDevice) {
  const std::vector<int> table = counting(1024, 1);
  const lm::buffer<int> last_of_each(size / 1000 + 1);
  std::vector<int> values = counting(size);
  std::atomic<int> marked = 0;
  lm::parallel_for(queue, size, [&](int i) {
    values[i] = table[values[i] % 1024];
    if (i % 1000 == 0) last_of_each[i / 1000] = ++marked > 0 ? i : -1;
  });
  EXPECT_EQ(mistakes(values, [](int i) { return i % 1024 + 1; }), 0);
  EXPECT_EQ(mistakes(last_of_each.read().first(marked), [](int i) { return 1000 * i; }), 0);
  EXPECT_EQ(marked, (size + 999) / 1000);
}

TEST_F(Streaming, MakesDoWithWhatAPinnedBufferLeaves) {
  const lm::buffer<int> pinned(size / 2);
  EXPECT_NE(pinned.native(queue), nullptr);
  std::vector<int> values = counting(size);
  lm::parallel_for(queue, size, [&](int i) { values[i] -= i; });
  EXPECT_EQ(std::ranges::count(values, 0), size);
}

TEST_F(Streaming, TransformsAndReduces) {
  if (is_fake) GTEST_SKIP() << "the fake device runs CPU code, which a GPU's reduction lacks";
  const std::vector<int> in = counting(size);
  std::vector<int> out(size);
  lm::transform(queue, in, out, [](int x) { return x % 5; });
  EXPECT_EQ(mistakes(out, [](int i) { return i % 5; }), 0);
  EXPECT_EQ(lm::reduce(queue, in, std::int64_t{3}), std::int64_t{size} * (size - 1) / 2 + 3);
  EXPECT_EQ(lm::reduce(queue, in, -1, [](int, int later) { return later; }), size - 1);
  const auto product = [&](int i) { return std::int64_t{in[i]} * out[i]; };
  EXPECT_EQ(lm::transform_reduce(queue, std::views::iota(0, size), std::int64_t{0}, std::plus<>(), product),
            std::transform_reduce(in.begin(), in.end(), out.begin(), std::int64_t{0}));
}

TEST_F(Streaming, FillsCopiesAndCounts) {
  if (is_fake) GTEST_SKIP() << "the fake device runs CPU code, which a GPU's reduction lacks";
  std::vector<int> out(size);
  lm::fill(queue, out, 7);
  EXPECT_EQ(mistakes(out, [](int) { return 7; }), 0);
  lm::copy(queue, counting(size), out);
  EXPECT_EQ(mistakes(out, [](int i) { return i; }), 0);
  EXPECT_EQ(lm::count_if(queue, out, [](int x) { return x < 1000; }), 1000U);
}

TEST_F(Streaming, AFaultNamesItsItem) {
  std::vector<int> values = counting(size);
  const auto launch = [&, bad = size - 5] {
    lm::parallel_for(queue, size, [&](int i) {
      if (values[i] == bad) throw std::runtime_error("bad");
    });
  };
  EXPECT_THAT(thrown<lm::kernel_error>(launch), mentions("item " + std::to_string(size - 5)));
}

TEST_F(Streaming, SharedUpdatesCountFromEveryChunk) {
  const std::vector<int> values = counting(size);
  std::vector<int> counts(8), halves(size / 2 + 1);
  long sum = 0;
  lm::parallel_for(queue, size, [&](int i) {
    sum += values[i];
    ++counts[values[i] % 8];
    halves[(i + 1) / 2] += 1;
  });
  EXPECT_EQ(sum, long{size} * (size - 1) / 2);
  EXPECT_EQ(counts[7], size / 8);
  EXPECT_EQ(std::ranges::count(halves, 2), (size - 1) / 2);
}

TEST_F(Streaming, WhatCannotBeCutNamesItsArrayAndLine) {
  std::vector<int> table = counting(size), out = counting(size);
  const auto here = [](int line) { return "streaming.cpp:" + std::to_string(line); };
  const auto gather = [&](int i) { out[i] = table[out[i]] + 1; };
  EXPECT_THAT(thrown<lm::out_of_memory>([&] { lm::parallel_for(queue, size, gather); }),
              mentions(here(__LINE__ - 2) + " uses table at an index", "LAMBENT_MEMORY_LIMIT"));
  const auto mirror = [&, last = size - 1](int i) { std::swap(table[i], table[last - i]); };
  EXPECT_THAT(thrown<lm::out_of_memory>([&] { lm::parallel_for(queue, size / 2, mirror); }),
              mentions("a single item reaches across", "of table", here(__LINE__ - 2)));
  const auto in_groups = [&](lm::item<1> it) { ++table[it.global_id()]; };
  EXPECT_THAT(thrown<lm::out_of_memory>([&] { lm::parallel_for(queue, lm::nd_range{64, 64}, in_groups); }),
              mentions("table", "nd_range"));
  EXPECT_EQ(table, counting(size));
  EXPECT_EQ(out, table);
}

}  // namespace
