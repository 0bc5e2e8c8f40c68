// parallel_for: which items run, the bodies that it takes, and the extents that it refuses.
#include "support/helpers.hpp"

#include <array>
#include <cstdint>
#include <type_traits>

namespace {

using Ranges = OnDevice;

// The element past the last item must stay untouched.
std::vector<int> once_each(int items) {
  std::vector<int> visits(items, 1);
  visits.push_back(0);
  return visits;
}

TEST_F(Ranges, OneDimensionVisitsEachIndexOnce) {
  for (const int count : {0, 1, 3, 63, 64, 65, 257, 4099}) {
    std::vector<int> visits(count + 1);
    lm::parallel_for(queue, count, [&](int i) { ++visits[i]; });
    EXPECT_EQ(visits, once_each(count));
  }
  EXPECT_EQ(queue.stats().launches, 7U);
}

TEST_F(Ranges, TwoDimensionsVisitEachIndexOnce) {
  std::vector<std::array<int, 2>> shapes = {{0, 5}, {5, 0}, {1, 1}, {7, 101}, {300, 3}, {2, 1031}};
  // Tall enough to need several grids.
  if (!is_brief) shapes.insert(shapes.end(), {{600'001, 64}, {17'000'003, 1}});
  for (const auto& shape : shapes) {
    const int columns = shape[1];
    std::vector<char> visits(shape[0] * columns + 1), expected(visits.size(), 1);
    expected.back() = 0;
    lm::parallel_for(queue, lm::range{shape[0], columns}, [&](int y, int x) { ++visits[y * columns + x]; });
    EXPECT_TRUE(visits == expected) << shape[0] << " x " << columns;
  }
}

TEST_F(Ranges, ThreeDimensionsVisitEachIndexOnce) {
  std::vector<std::array<int, 3>> shapes = {{3, 0, 2}, {5, 7, 11}, {200, 3, 2}, {2, 3, 300}};
  if (!is_brief) shapes.push_back({4'300'001, 1, 1});
  for (const auto& shape : shapes) {
    const int rows = shape[1], columns = shape[2], items = shape[0] * rows * columns;
    std::vector<int> visits(items + 1);
    lm::parallel_for(queue, lm::range{shape[0], rows, columns},
                     [&](int z, int y, int x) { ++visits[(z * rows + y) * columns + x]; });
    EXPECT_TRUE(visits == once_each(items)) << shape[0] << " x " << rows << " x " << columns;
  }
}

TEST_F(Ranges, GenericIndicesAre64BitAndOthersKeepTheirType) {
  std::vector<int> cells(6);
  lm::parallel_for(queue, lm::range{2U, std::size_t{3}}, [&](auto y, const short& x) noexcept {
    static_assert(std::is_same_v<decltype(y), std::int64_t>);
    cells[y * 3 + x] = static_cast<int>(10 * y + x);
  });
  EXPECT_EQ(cells, (std::vector{0, 1, 2, 10, 11, 12}));
  const auto flat = [](std::int64_t y, std::int64_t x) { return y * 3 + x; };
  lm::parallel_for(queue, lm::range{2, 3}, [&](auto... index) { cells[flat(index...)] += 1; });
  EXPECT_EQ(cells, (std::vector{1, 2, 3, 11, 12, 13}));
}

struct Uncopyable {
  explicit Uncopyable(std::vector<int>& out) : out(out) {}
  Uncopyable(const Uncopyable&) = delete;

  void operator()(int i) const { out[i] = 1; }
  void operator()(int i) { out[i] = -1; }
  void operator()(int y, int x) const { out[y * 2 + x] = 2; }

  std::vector<int>& out;
};

TEST_F(Ranges, AFunctionObjectIsUsedInPlaceAndAsConst) {
  std::vector<int> out(4);
  Uncopyable body(out);
  lm::parallel_for(queue, 4, body);
  EXPECT_EQ(out, std::vector<int>(4, 1));
  lm::parallel_for(queue, lm::range{2, 2}, body);
  EXPECT_EQ(out, std::vector<int>(4, 2));
}

TEST_F(Ranges, AMutableLambdaRunsOnTheDefaultQueue) {
  std::vector<int> out(3);
  const std::uint64_t before = lm::default_queue().stats().launches;
  lm::parallel_for(3, [&out, base = 5](std::uint8_t i) mutable { out[i] = base + i; });
  EXPECT_EQ(out, counting(3, 5));
  EXPECT_EQ(lm::default_queue().stats().launches, before + 1);
}

TEST_F(Ranges, BadExtentsAreRefusedBeforeAnythingRuns) {
  const auto narrow = [](std::int8_t) {};
  const auto wide = [](std::int64_t, std::int64_t) {};
  const std::string here = "ranges.cpp:" + std::to_string(__LINE__ + 1);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, -3, narrow); }), mentions(here, "-3", "negative"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, 128, narrow); }), mentions("128", "127"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, SIZE_MAX, narrow); }),
              mentions("18446744073709551615"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, lm::range{0, -1}, wide); }), mentions("negative"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, lm::range{1LL << 32, 1LL << 32}, wide); }),
              mentions("4294967296 x 4294967296"));
  EXPECT_EQ(queue.stats().launches, 0U);
  lm::parallel_for(queue, 127, narrow).wait();
  EXPECT_EQ(queue.stats().launches, 1U);
}

}  // namespace
