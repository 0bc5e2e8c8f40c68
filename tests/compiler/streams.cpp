// Back ends run several items at once and merge their accesses. That must not show, at any length or alignment.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <span>

namespace {

namespace lm = lambent;

template <class T>
std::vector<T> noise(std::size_t count) {
  static std::minstd_rand generator;
  std::vector<T> values(count);
  for (T& value : values) value = T(generator() % 100);
  return values;
}

// Runs `item(out, in, i)` as a kernel and as a loop, and compares whole arrays, so that a stray store shows too.
// Each item has `width` elements of each. With `in_place`, the input is the output.
template <class Out, class In, bool in_place = false>
void expect_same_as_loop(int width, const auto& item) {
  constexpr int margin = 20;
  // Lengths around a thread's and a block's share; starts that agree, and that differ.
  for (int count : {1, 3, 17, 1023, 4113})
    for (auto [out_start, in_start] : {std::pair{0, 0}, {3, 3}, {1, 2}, {16, 5}}) {
      std::vector<In> input = noise<In>(count * width + 2 * margin);
      std::vector<Out> got = noise<Out>(input.size()), wanted = got;
      auto run = [&](std::vector<Out>& output, auto for_each) {
        std::span<Out> out = std::span(output).subspan(out_start);
        std::span<In> in = std::span(input).subspan(in_start);
        if constexpr (in_place) in = out;
        for_each([=](int i) { item(out, in, i); });
      };
      run(got, [&](auto body) { lm::parallel_for(count, body); });
      run(wanted, [&](auto body) {
        for (int i = 0; i < count; ++i) body(i);
      });
      ASSERT_EQ(got, wanted) << count << " items, from " << out_start << " and " << in_start;
    }
}

TEST(Streams, OfEverySize) {
  auto map = [](auto out, auto in, int i) { out[i] = 3 * in[i] + i % 7; };
  expect_same_as_loop<std::uint8_t, std::uint8_t>(1, map);
  expect_same_as_loop<short, short>(1, map);
  expect_same_as_loop<float, float>(1, map);
  expect_same_as_loop<long, long>(1, map);
  expect_same_as_loop<float, std::uint8_t>(1, map);
  expect_same_as_loop<short, long>(1, map);
}

TEST(Streams, OfRecords) {
  auto rotate = [](auto out, auto in, int i) {
    auto a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
    out[3 * i] = b, out[3 * i + 1] = c, out[3 * i + 2] = a;
  };
  expect_same_as_loop<std::uint8_t, std::uint8_t>(3, rotate);
  expect_same_as_loop<float, float>(3, rotate);
  expect_same_as_loop<float, float, true>(3, rotate);
}

TEST(Streams, WithGapsLeaveThemAlone) {
  expect_same_as_loop<int, int>(4, [](auto out, auto in, int i) { out[4 * i + 1] = in[4 * i + 3] + in[2 * i]; });
}

TEST(Streams, OfNeighbours) {
  expect_same_as_loop<int, int>(1,
                                [](auto out, auto in, int i) { out[i + 1] = in[i] + 2 * in[i + 1] + 3 * in[i + 2]; });
}

TEST(Streams, BesideConditionalAndIrregularAccesses) {
  expect_same_as_loop<int, int>(1, [](auto out, auto in, int i) {
    if (in[i] % 3 == 0) out[i] = -in[i];
  });
  expect_same_as_loop<int, int>(1, [](auto out, auto in, int i) { out[i] = in[in[i] % 20]; });
}

TEST(Streams, OfLoadsUnderConditionsAndAtClampedIndices) {
  expect_same_as_loop<int, int>(1, [](auto out, auto in, int i) {
    if (i > 0 && i % 5 != 2) out[i] = in[i - 1] + (i % 3 == 0 ? in[i + 1] : 0);
  });
  expect_same_as_loop<short, std::uint8_t>(
      1, [](auto out, auto in, int i) { out[i] = in[i > 0 ? i - 1 : 0] + in[i < 1000 ? i + 1 : 1000]; });
  // The first load can be made early, and the second, which follows the store, cannot.
  expect_same_as_loop<int, int, true>(1, [](auto out, auto in, int i) {
    if (i % 4 == 1) return;
    out[i] = in[i] + 1;
    if (in[i] % 2 == 0) out[i] = -in[i];
  });
}

TEST(Streams, OfNeighboursWithinAnItemOfAGroup) {
  constexpr int items = 64, width = 16;
  for (int start : {0, 1, 4}) {
    std::vector<short> numbers = noise<short>(items * width + start), wanted = numbers;
    const auto reverse = [](std::span<short> all, std::int64_t item) {
      short own[width];
      for (int k = 0; k < width; ++k) own[k] = all[item * width + k];
      for (int k = 0; k < width; ++k) all[item * width + k] = short(own[width - 1 - k] - 50);
    };
    const std::span<short> part = std::span(numbers).subspan(start);
    lm::parallel_for(lm::nd_range{items, 32}, [=](lm::item<1> it) { reverse(part, it.global_id()); });
    for (int item = 0; item < items; ++item) reverse(std::span(wanted).subspan(start), item);
    ASSERT_EQ(numbers, wanted) << "from " << start;
  }
}

TEST(Streams, AnItemSeesItsOwnStoresThroughAnotherName) {
  auto read_back = [](auto out, auto in, int i) {
    out[2 * i] = in[2 * i + 1] + 1;
    out[2 * i + 1] = in[2 * i] + 1;
  };
  expect_same_as_loop<int, int, true>(2, read_back);
  expect_same_as_loop<int, int, false>(2, read_back);
}

TEST(Streams, StoresThroughTwoNamesKeepTheirOrder) {
  expect_same_as_loop<int, int, true>(2, [](auto out, auto in, int i) {
    out[2 * i] = 1;
    in[2 * i] = 2;
    in[2 * i + 1] = 3;
    out[2 * i + 1] = 4;
  });
}

TEST(Streams, ALoopSeesItsOwnStoresThroughAnotherName) {
  auto accumulate = [](auto out, auto in, int i) {
    for (int k = 0; k <= i % 5; ++k) out[i] += in[i];
  };
  expect_same_as_loop<int, int, true>(1, accumulate);
  expect_same_as_loop<int, int, false>(1, accumulate);
}

TEST(Streams, RowsOfAnyLength) {
  for (auto [rows, columns] : {std::pair{5, 1}, {3, 64}, {7, 1031}, {300, 19}}) {
    std::vector<std::uint8_t> in = noise<std::uint8_t>(rows * columns), got(in.size() + 1, 255), wanted = got;
    lm::parallel_for(lm::range{rows, columns}, [&](int y, int x) { got[y * columns + x] = in[y * columns + x] + y; });
    for (int i = 0; i < rows * columns; ++i) wanted[i] = in[i] + i / columns;
    ASSERT_EQ(got, wanted) << rows << " by " << columns;
  }
}

TEST(Streams, AnUnsignedIndexUsesItsTopBit) {
  std::vector<int> out(255, -1), wanted(255);
  lm::parallel_for(255, [&](std::uint8_t i) { out[i] = i; });
  for (int i = 0; i < 255; ++i) wanted[i] = i;
  EXPECT_EQ(out, wanted);
}

}  // namespace
