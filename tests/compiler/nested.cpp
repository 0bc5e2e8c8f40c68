// Containers inside containers. Each test runs one body as a kernel and as a loop, on two copies of its data.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <span>
#include <string>

namespace {

namespace lm = lambent;
using Ints = std::vector<int>;
using Rows = std::vector<Ints>;

Rows ragged(int count) {
  Rows rows(count);
  for (int y = 0; y < count; ++y) rows[y].assign(y % 7, y);
  return rows;
}

template <class Data>
void expect_same_as_loop(Data got, const auto& item) {
  Data wanted = got;
  lm::parallel_for(got.size(), [&](int i) { item(got, i); });
  for (int i = 0; i < int(wanted.size()); ++i) item(wanted, i);
  EXPECT_EQ(got, wanted);
}

TEST(Nested, TwoDeepAndRagged) {
  expect_same_as_loop(ragged(100), [](Rows& rows, int y) {
    for (int& cell : rows[y]) cell = 2 * cell + int(rows[y].size());
  });
  expect_same_as_loop(Rows(3), [](Rows& rows, int y) {
    if (!rows[y].empty()) rows[y].back() = 1;
  });
}

TEST(Nested, ThreeDeep) {
  std::vector<Rows> planes{ragged(9), {}, ragged(1), ragged(30)};
  expect_same_as_loop(planes, [](std::vector<Rows>& all, int z) {
    for (Ints& row : all[z])
      for (std::size_t x = 1; x < row.size(); ++x) row[x] += row[x - 1] + z;
  });
}

struct Node {
  long counts[3] = {};
  Ints neighbours;
  std::array<std::vector<double>, 2> weights;
  std::string label = "never used by the kernel, and too long to be held in place";
  bool operator==(const Node&) const = default;
};

TEST(Nested, StructsThatHoldVectorsAndAreWritten) {
  std::vector<Node> graph(20);
  for (int i = 0; i < 20; ++i) graph[i].neighbours.assign(i % 4, i), graph[i].weights = {{{1.5}, {2.5, 3.5}}};
  expect_same_as_loop(graph, [](std::vector<Node>& nodes, int i) {
    for (int other : nodes[i].neighbours) nodes[i].counts[other % 3] += other + nodes[i].counts[i % 3];
    nodes[i].weights[i % 2].back() *= 2;
  });
}

TEST(Nested, SpansAndReferencesOverlapOtherArrays) {
  Ints whole(40, 1), seen(4);
  std::vector<std::span<int>> parts;
  std::vector<std::reference_wrapper<int>> firsts;
  for (std::size_t i = 0; i < 4; ++i)
    parts.push_back(std::span(whole).subspan(10 * i, 3)), firsts.emplace_back(whole[10 * i]);
  lm::parallel_for(4, [&](int i) {
    std::span<int> part = parts[i];
    part[0] = 5 + i;
    seen[i] = whole[10 * i] + 100 * firsts[i];
  });
  EXPECT_EQ(seen, (Ints{505, 606, 707, 808}));
  EXPECT_EQ((Ints{whole[30], whole[31]}), (Ints{8, 1}));
}

TEST(Nested, DataIsNullOnlyWhereItIsOnTheHost) {
  Rows rows{{}, {4}};
  Ints got(2);
  lm::parallel_for(2, [&](int y) { got[y] = rows[y].data() != nullptr ? rows[y][0] : -1; });
  EXPECT_EQ(got, (Ints{-1, 4}));
}

TEST(Nested, SizesMoveNoElements) {
  Rows rows(2, Ints(100'000));
  Ints got(2);
  lm::queue queue(lm::device::best());
  lm::parallel_for(queue, 2, [&](int y) { got[y] = int(rows[y].size()); });
  EXPECT_EQ(got, Ints(2, 100'000));
  EXPECT_LT(queue.stats().bytes_to_device, 1000);
}

TEST(Nested, AValueInsideAWrittenRowIsRefused) {
  Rows rows = ragged(5);
  const int& inside = rows[4][0];
  EXPECT_THROW(lm::parallel_for(4, [&](int x) { rows[4][x] = inside + x; }), lm::usage_error);
}

}  // namespace
