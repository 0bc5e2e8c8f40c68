// What the algorithms take, what they refuse, and how they work with queues, threads and recordings.
#include "support/helpers.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <thread>

namespace {

using Algorithms = OnDevice;
using Ints = lm::buffer<int>;

constexpr auto is_odd = [](int x) { return x % 2 != 0; };

TEST_F(Algorithms, FillAndCopyConvertAndLeaveSpareOutput) {
  std::array<float, 4> floats{};
  const lm::buffer<int, 2> matrix(2, 3);
  lm::fill(queue, floats, 7);
  lm::copy(floats, matrix).wait();
  EXPECT_EQ(matrix.to_vector(), (std::vector{7, 7, 7, 7, 0, 0}));
}

TEST_F(Algorithms, ViewsFuseWithoutATemporary) {
  constexpr int n = 10'000;
  const Ints a(counting(n)), b(std::vector<int>(n, 2));
  const auto products = std::views::iota(0, n) | std::views::transform([&](int i) { return a[i] * b[i]; });
  EXPECT_EQ(lm::reduce(queue, products, 0), n * (n - 1));
  EXPECT_LE(queue.stats().launches, 2U);  // the second adds the parts' sums
  expect_copied(2 * n * sizeof(int), sizeof(int));
}

TEST_F(Algorithms, ElementsAndFunctionsMayHoldContainers) {
  const std::vector<std::vector<int>> rows{{1, 2, 3}, {}, {4}};
  const std::vector<int> weights{100, 10, 0, 1};
  const auto weight = [weights](const std::vector<int>& row) { return weights[row.size()]; };
  EXPECT_EQ(lm::transform_reduce(queue, rows, 1000, std::plus<>{}, weight), 1111);
  EXPECT_EQ(lm::min_element(queue, rows, [](const auto& a, const auto& b) { return a.size() < b.size(); }), 1U);
}

TEST_F(Algorithms, SortHostContainers) {
  std::vector<int> keys{3, 1, 2, 1};
  int values[] = {0, 1, 2, 3, 4};
  lm::sort_by_key(queue, keys, values);
  EXPECT_EQ(keys, (std::vector{1, 1, 2, 3}));
  EXPECT_THAT(values, testing::ElementsAre(1, 3, 2, 0, 4));
}

TEST_F(Algorithms, RefuseShortOutputs) {
  Ints in(counting(9)), out(3);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::exclusive_scan(queue, in, out, 0); }),
              mentions("interface.cpp", "exclusive_scan", "9 results", "only 3"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::sort_by_key(queue, in, out); }), mentions("9 keys", "only 3 values"));

  const Ints room(5);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::copy_if(queue, in, room.subspan(0, 3), is_odd); }),
              mentions("copy_if", "4 results", "only 3"));
  EXPECT_EQ(room.to_vector(), (std::vector{1, 3, 5, 0, 0}));
  EXPECT_EQ(in.to_vector(), counting(9));
}

TEST_F(Algorithms, RefuseOperandsThatOverlap) {
  Ints all(counting(10));
  std::vector<int> host = counting(10);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::exclusive_scan(queue, all.subspan(0, 9), all.subspan(1), 0); }),
              mentions("interface.cpp", "exclusive_scan overlap"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::copy(queue, std::span(host).subspan(1), host); }),
              mentions("copy overlap"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::copy_if(queue, all, all, is_odd); }), mentions("copy_if overlap"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::sort_by_key(queue, all, all); }), mentions("keys and values"));
  EXPECT_EQ(all.to_vector(), counting(10));
  EXPECT_EQ(lm::copy_if(queue, all.subspan(0, 5), all.subspan(5), is_odd), 2U);
}

// On CUDA, the later tiles are waiting for the one that faults.
TEST_F(Algorithms, AFaultInAFunctionEndsTheAlgorithm) {
  const int n = is_simulated ? 3000 : 300'000;
  const Ints in(counting(n)), out(n);
  const auto picky = [](int x) {
    if (x == 1234) throw std::domain_error("unlucky");
    return true;
  };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::copy_if(queue, in, out, picky); }), mentions("interface.cpp"));
  EXPECT_EQ(lm::copy_if(queue, in, out, is_odd), std::size_t(n) / 2);
}

TEST_F(Algorithms, CanBeRecorded) {
  const int n = is_simulated ? 300 : 20'000;
  const Ints keys(n), values(n), sums(n), bins(2);
  lm::copy(queue, Ints(counting(n)), values);
  const lm::graph step = lm::record(queue, [&] {
    lm::transform(queue, std::views::iota(0, n), keys, [](int i) { return -i; });
    lm::sort_by_key(queue, keys, values);
    lm::exclusive_scan(queue, values, sums, 0);
    lm::histogram(queue, values, bins, is_odd);
  });
  step.run(3);
  EXPECT_EQ(values[0], n - 1);
  EXPECT_EQ(sums[n - 1], n * (n - 1) / 2);
  EXPECT_EQ(bins.to_vector(), (std::vector{n / 2, n / 2}));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::record(queue, [&] { lm::copy_if(queue, keys, sums, is_odd); }); }),
              mentions("recorded"));
}

TEST_F(Algorithms, ReductionsOverARangeVisitEachPlaceOnce) {
  const auto code = [](long z, long y, long x) { return (z * 1009 + y) * (x + 3) + x * x; };
  const auto in_plane = [=](long y, long x) { return code(2, y, x); };
  for (const auto& [depth, height, width] : {std::tuple{5, 3, 301}, {40, 1, 128}, {30, 7, 5}, {3, 100, 1}}) {
    long whole = 0, plane = 0;
    for (long i = 0; i < long{depth} * height * width; ++i)
      whole += code(i / width / height, i / width % height, i % width);
    for (long i = 0; i < long{height} * width; ++i) plane += in_plane(i / width, i % width);
    EXPECT_EQ(lm::transform_reduce(queue, lm::range{depth, height, width}, 0L, std::plus<>{}, code), whole);
    EXPECT_EQ(lm::transform_reduce(queue, lm::range{height, width}, 0L, std::plus<>{}, in_plane), plane);
  }
}

TEST_F(Algorithms, ReductionsTakeTwoInputsOrARangeAndCanBeRecorded) {
  const std::vector<int> weights{2, 3};
  const Ints x(counting(100, 1));
  EXPECT_EQ(lm::transform_reduce(queue, x, weights, 1, std::plus<>{}, std::multiplies<>{}), 9);
  EXPECT_EQ(lm::transform_reduce(queue, x, weights, 1), 9);
  const auto digits = [](int y, int x) { return 10 * y + x; };
  EXPECT_EQ(lm::transform_reduce(queue, lm::range{2, 3}, 0, std::plus<>{}, digits), 36);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::transform_reduce(queue, lm::range{2, -3}, 0, std::plus<>{}, digits); }),
              mentions("negative"));

  const Ints results(4);
  const lm::graph step = lm::record(queue, [&] {
    lm::parallel_for(queue, 100, [x](int i) { ++x[i]; });
    lm::reduce_into(queue, x, results, 0);
    lm::transform_reduce_into(queue, x, x, results.subspan(1, 1), 0, std::plus<>{}, std::minus<>{});
    lm::transform_reduce_into(queue, lm::range{2}, results.subspan(2, 1), 0, std::plus<>{},
                              [x](int i) { return x[i]; });
    lm::reduce_into(queue, x.subspan(0, 0), results.subspan(3, 1), 7);
  });
  step.run(2);
  EXPECT_EQ(results.to_vector(), (std::vector{5250, 0, 7, 7}));
}

TEST_F(Algorithms, BadKeysAndOffsetsAreErrors) {
  std::vector<int> keys{1, 1, 2, 3}, values{1, 2, 3, 4}, two(2), sums(4);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::reduce_by_key(queue, keys, values, two, sums); }),
              mentions("3 results", "only 2"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::reduce_by_key(queue, keys, two, values, sums); }),
              mentions("4 keys", "2 values"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::reduce_by_key(queue, keys, values, keys, sums); }),
              mentions("overlap"));
  for (const std::vector<int>& offsets : {std::vector{0, 5}, {2, 1}, {-1, 1}}) {
    EXPECT_THAT(thrown<lm::kernel_error>([&] { lm::segmented_reduce(queue, values, offsets, sums, 0); }),
                mentions("offsets", "ascend"));
  }
}

TEST_F(Algorithms, ThreadsDoNotShareScratch) {
  if (is_simulated) GTEST_SKIP() << "too slow to interpret";
  constexpr int n = 20'000;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int number = 0; number < 4; ++number) {
    threads.emplace_back([&, number] {
      const lm::queue own = number % 2 == 0 ? queue : lm::queue(device);
      for (int round = 0; round < 5; ++round) {
        std::vector<int> descending = counting(n, 1000 * number + round);
        std::ranges::reverse(descending);
        const Ints keys(descending), values(descending);
        lm::sort_by_key(own, keys, values);
        EXPECT_EQ(values.to_vector(), counting(n, 1000 * number + round));
      }
    });
  }
}

}  // namespace
