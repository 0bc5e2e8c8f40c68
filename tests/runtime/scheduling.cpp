// How ranges are cut into the CPU's chunks and the GPU's groups.
#include "backends/cpu/chunks.hpp"
#include "backends/group_shape.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace lambent::detail {
namespace {

Extents extents_of(std::vector<std::int64_t> sizes) {
  Extents extents{.dimensions = sizes.size()};
  std::copy(sizes.begin(), sizes.end(), extents.sizes.begin());
  for (const std::int64_t size : sizes) extents.items *= size;
  return extents;
}

device_info gpu() {
  device_info info;
  info.compute_units = 132;
  info.max_group_extent = {64, 1024, 1024};
  return info;
}

TEST(Chunks, CoverEveryItemOnce) {
  const std::vector<std::vector<std::int64_t>> shapes = {{1},       {7},       {65},         {10'007},    {1, 999},
                                                         {3, 1000}, {1001, 1}, {2, 3, 1031}, {97, 13, 5}, {1, 1, 1}};
  for (const auto& shape : shapes) {
    for (const int threads : {1, 2, 7, 64}) {
      const Extents extents = extents_of(shape);
      const Chunks chunks(extents, threads);
      std::vector<int> visits(extents.items);
      for (std::int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
        const auto [begin, end] = chunks[chunk];
        for (auto z = begin[0]; z < end[0]; ++z) {
          for (auto y = begin[1]; y < end[1]; ++y) {
            for (auto x = begin[2]; x < end[2]; ++x) ++visits.at((z * extents.sizes[1] + y) * extents.sizes[2] + x);
          }
        }
      }
      EXPECT_EQ(visits, std::vector<int>(extents.items, 1)) << testing::PrintToString(shape) << ", " << threads;
    }
  }
}

TEST(Chunks, CutLongRowsAtMultiplesOf64) {
  for (const Extents& extents : {extents_of({100'003}), extents_of({3, 100'003})}) {
    const Chunks chunks(extents, 16);
    EXPECT_GE(chunks.count(), 64);
    for (std::int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
      EXPECT_EQ(chunks[chunk].begin[extents.dimensions - 1] % 64, 0);
    }
  }
}

TEST(Chunks, AreFewerForLittleWork) {
  EXPECT_EQ(Chunks(extents_of({8192}), 16, true, 8192 * 10).count(), 32);
  EXPECT_EQ(Chunks(extents_of({8192}), 16, true, 8192 * 1000).count(), 128);
}

TEST(Chunks, SpreadFewItemsOverAllThreads) {
  for (const std::int64_t items : {16, 17, 40, 100, 1000}) EXPECT_GE(Chunks(extents_of({items}), 16).count(), 16);
  EXPECT_GE(Chunks(extents_of({2, 8}), 16).count(), 16);
}

TEST(Chunks, AreWholeTilesUnlessThreadsWouldIdle) {
  const cpu_tiles tiles{0, {144, 256, 1}};
  const Chunks large(extents_of({5000, 5000}), 16, tiles);
  EXPECT_GE(large.count(), 16 * 8);
  for (std::int64_t chunk = 0; chunk < large.count(); ++chunk)
    EXPECT_EQ(std::pair(large[chunk].begin[0] % 144, large[chunk].begin[1] % 256), std::pair(0L, 0L));
  EXPECT_EQ(large[large.count() - 1].end, (std::array<std::int64_t, 3>{5000, 5000, 1}));
  for (const std::int64_t side : {4, 17, 31, 33, 200})
    EXPECT_GE(Chunks(extents_of({side, side}), 16, tiles).count(), 16);
  EXPECT_EQ(Chunks(extents_of({1, 3}), 16, tiles).count(), 3);
  EXPECT_EQ(Chunks(extents_of({1 << 20}), 16, cpu_tiles{0, {INT64_MAX, 1, 1}}).count(), 32);
}

TEST(Chunks, ReachTheEndOfTheLargestRange) {
  const std::int64_t items = std::numeric_limits<std::int64_t>::max();
  const Chunks chunks(extents_of({items}), 3);
  EXPECT_EQ(chunks[chunks.count() - 1].end[0], items);
}

TEST(GroupShape, FollowsTheRange) {
  EXPECT_EQ(choose_group_shape({1 << 20, 1, 1}, 256, gpu()), (Triple{256, 1, 1}));
  EXPECT_EQ(choose_group_shape({4096, 4096, 1}, 256, gpu()), (Triple{32, 8, 1}));
  EXPECT_EQ(choose_group_shape({1 << 20, 2, 1}, 256, gpu()), (Triple{128, 2, 1}));
  EXPECT_EQ(choose_group_shape({3, 1 << 20, 1}, 256, gpu()), (Triple{3, 85, 1}));
  EXPECT_EQ(choose_group_shape({1, 1, 1 << 20}, 256, gpu()), (Triple{1, 1, 64}));
}

TEST(GroupShape, ShrinksForASmallLaunchButNotBelow64) {
  EXPECT_EQ(choose_group_shape({20'000, 1, 1}, 256, gpu())[0], 128);
  EXPECT_EQ(choose_group_shape({100, 1, 1}, 256, gpu())[0], 64);
}

TEST(GroupShape, StaysWithinTheKernelsLimit) {
  for (const std::int64_t limit : {1, 7, 32, 100, 640}) {
    for (const Triple& threads : {Triple{1, 1, 1}, {50, 50, 50}, {100'000, 3, 1}, {2, 2, 100'000}}) {
      const Triple group = choose_group_shape(threads, limit, gpu());
      EXPECT_GE(*std::min_element(group.begin(), group.end()), 1);
      EXPECT_LE(group[0] * group[1] * group[2], limit);
    }
  }
}

TEST(Grids, SplitATallRange) {
  std::vector<Triple> origins, counts;
  for_each_grid({2, 700'001, 1}, {2, 8, 1}, INT64_MAX, [&](const Triple& origin, const Triple& groups) {
    origins.push_back(origin);
    counts.push_back(groups);
  });
  EXPECT_EQ(origins, (std::vector<Triple>{{0, 0, 0}, {0, 65'535 * 8, 0}}));
  EXPECT_EQ(counts, (std::vector<Triple>{{1, 65'535, 1}, {1, 87'501 - 65'535, 1}}));
}

}  // namespace
}  // namespace lambent::detail
