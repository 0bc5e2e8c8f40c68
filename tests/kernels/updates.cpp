// Items that update one place give the plain loop's answer.
#include "support/helpers.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <span>

namespace {

class Updates : public OnDevice {
 protected:
  const int n = is_brief ? 1003 : 100'003;
  const std::vector<int> x = scrambled(n);

  static std::vector<int> scrambled(int count) {
    std::vector<int> numbers(count);
    for (int i = 0; i < count; ++i) numbers[i] = static_cast<int>(i * 2654435761U >> 16) % 1000 - 400;
    return numbers;
  }

  // `body` takes the state and an index. Returns the state after a launch, and after the loop.
  template <class State>
  std::pair<State, State> run_both(State got, auto body) const {
    State wanted = got;
    lm::parallel_for(queue, n, [&](int i) { body(got, i); });
    for (int i = 0; i < n; ++i) body(wanted, i);
    return {got, wanted};
  }
  template <class State>
  void expect_as_loop(State start, auto body, std::source_location where = std::source_location::current()) const {
    const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), "updates");
    const auto [got, wanted] = run_both(std::move(start), body);
    EXPECT_TRUE(got == wanted) << testing::PrintToString(got);
  }
};

TEST_F(Updates, OfEveryArithmeticKindCount) {
  struct Totals {
    long sum = 3;
    short wrapping = 0;
    unsigned product = 1, all = ~0U, any = 0, parity = 0;
    double real = 0.5;
    float halving = 1024;
    bool operator==(const Totals&) const = default;
  };
  expect_as_loop(Totals(), [&](Totals& totals, int i) {
    totals.sum = x[i] + totals.sum - 1;
    if (x[i] > 0) totals.wrapping--;
    totals.product *= static_cast<unsigned>(x[i]) | 1;
    totals.all &= ~(1U << i % 7);
    totals.any |= 1U << i % 9;
    totals.parity ^= x[i];
    totals.real += 0.25 * x[i];
    if (i % 100 == 1 && i < 1000) totals.halving /= 2;
  });
}

TEST_F(Updates, OfExtremesCountInEverySpelling) {
  struct Extremes {
    int low = 0, high = 0, listed = 0;
    unsigned char small = 200;
    float top = -1e9F;
    double bottom = 1e9, by_function = -1e9;
    bool operator==(const Extremes&) const = default;
  };
  expect_as_loop(Extremes(), [&](Extremes& found, int i) {
    found.low = std::min(found.low, x[i]);
    if (x[i] > found.high) found.high = x[i];
    found.listed = std::max({found.listed, x[i], -2 * x[i]});
    found.small = std::min<unsigned char>(found.small, x[i] | 16);
    found.top = found.top < float(x[i]) ? float(x[i]) : found.top;
    if (!(found.bottom <= x[i] / 2.0)) found.bottom = x[i] / 2.0;
    found.by_function = std::fmax(found.by_function, x[i] == 7 ? NAN : x[i]);
  });
}

TEST_F(Updates, OfAnExtremeMayEndABranchThatSetsOtherValues) {
  expect_as_loop(std::pair(0, 0L), [&](std::pair<int, long>& state, int i) {
    int weight = 1;
    if (i % 3 == 0) {
      weight = x[i] / (1 + i % 7);
      if (x[i] > state.first) state.first = x[i];
    }
    state.second += weight;
  });
}

TEST_F(Updates, OfTruthsAndComplexNumbersCount) {
  struct State {
    bool all = true, all_small = true, any = false, none = false, odd = false;
    int has_large = 0;
    std::complex<double> wave;
    bool operator==(const State&) const = default;
  };
  expect_as_loop(State(), [&](State& state, int i) {
    state.all = state.all && x[i] < 1000;
    state.all_small &= x[i] < 500;
    state.any = x[i] > 500 || state.any;
    state.none |= x[i] > 1000;
    state.odd = state.odd != (x[i] > 0);
    state.has_large = state.has_large || x[i] > 500;
    state.wave += std::complex<double>(1, x[i]);
  });
}

TEST_F(Updates, ReachTheElementsThatDataPicks) {
  for (const int bins : {3, 1000, 4 * n}) {
    expect_as_loop(std::vector<int>(bins, 1),
                   [&](std::vector<int>& counts, int i) { ++counts[(x[i] + 400) * 397U % bins]; });
    expect_as_loop(std::vector<double>(bins),
                   [&](std::vector<double>& sums, int i) { sums[i * 2654435761U % bins] += x[i]; });
    expect_as_loop(std::vector<signed char>(bins), [&](std::vector<signed char>& tops, int i) {
      signed char& top = tops[i * 40503U % bins];
      top = std::max(top, static_cast<signed char>(x[i]));
    });
  }
}

TEST_F(Updates, ReachMembersOfElementsAndInnerContainers) {
  struct Cluster {
    float sum;
    int count, farthest;
    bool operator==(const Cluster&) const = default;
  };
  expect_as_loop(std::vector<Cluster>(50), [&](std::vector<Cluster>& clusters, int i) {
    Cluster& own = clusters[(x[i] + 400) % 50];
    own.sum += float(i % 4);
    ++own.count;
    own.farthest = std::max(own.farthest, x[i]);
  });
  using Table = std::vector<std::vector<int>>;
  expect_as_loop(Table(7, std::vector<int>(9)), [&](Table& table, int i) { table[i % 7][(x[i] + 400) % 9] += i % 5; });
  expect_as_loop(std::array<long, 16>{}, [&](std::array<long, 16>& counts, int i) { counts[x[i] & 15] += x[i]; });
}

TEST_F(Updates, OfAWholeRowOrOfNeighboursCount) {
  expect_as_loop(std::vector<int>(37), [&](std::vector<int>& row, int i) {
    for (std::size_t k = 0; k < row.size(); ++k) row[k] += x[i] + static_cast<int>(k);
  });
  expect_as_loop(std::vector<int>(n + 1), [&](std::vector<int>& nodes, int i) {
    nodes[i] += x[i];
    nodes[i + 1] -= 2 * x[i];
  });
}

TEST_F(Updates, CountOverSeveralDimensions) {
  const int height = is_brief ? 11 : 301, width = 67;
  std::vector<int> rows(height), columns(width), planes(3);
  long total = 0;
  lm::parallel_for(queue, lm::range{height, width}, [&](int y, int column) {
    rows[y] += column;
    columns[column] += y;
  });
  lm::parallel_for(queue, lm::range{3, height, width}, [&](int z, int y, int column) {
    ++planes[z];
    total += z + y - column;
  });
  EXPECT_EQ(rows, std::vector<int>(height, width * (width - 1) / 2));
  EXPECT_EQ(columns, std::vector<int>(width, height * (height - 1) / 2));
  EXPECT_EQ(planes, std::vector<int>(3, height * width));
  EXPECT_EQ(total, 3L * height * width * (2 + height - width) / 2);
}

TEST_F(Updates, AreOwnOrSharedAsTheLaunchsValuesDecide) {
  for (const int stride : {1, 0, 2})
    expect_as_loop(std::vector<int>(2 * n), [&](std::vector<int>& cells, int i) { cells[i * stride] += x[i]; });
  for (const int width : {4, 2}) {
    expect_as_loop(std::vector<int>(4 * n), [&](std::vector<int>& cells, int i) {
      for (int k = 0; k < 4; ++k) cells[i * width + k] += k;
    });
  }
}

TEST_F(Updates, ThroughTwoNamesForOneArrayCount) {
  expect_as_loop(std::vector<int>(10), [&](std::vector<int>& cells, int i) { cells[i % 10] += 1; });
  std::vector<int> cells(8);
  const std::span<int> all(cells), back = all.subspan(4);
  lm::parallel_for(queue, 800, [=](int i) {
    all[i % 8] += 1;
    back[i % 4] += 2;
  });
  EXPECT_THAT(cells, testing::ElementsAre(100, 100, 100, 100, 500, 500, 500, 500));
}

TEST_F(Updates, GiveEachItemItsOwnTurnAtACursor) {
  std::vector<int> next{0, n}, order(2 * n, -1);
  lm::parallel_for(queue, n, [&](int i) { order[next[x[i] > 0]++] = i; });
  EXPECT_EQ(next[0] + next[1], 2 * n);
  std::erase(order, -1);
  std::ranges::sort(order);
  EXPECT_EQ(order, counting(n));
}

TEST_F(Updates, OfBuffersCountInEveryPassOfARecording) {
  const lm::buffer<int> values(x), counts(4);
  const lm::buffer<long> total(1);
  const lm::graph step = lm::record(queue, [&] {
    lm::parallel_for(queue, n, [=](int i) {
      total[0] += values[i] + lm::pass();
      ++counts[i % 4];
    });
  });
  step.run(5).wait();
  EXPECT_EQ(total[0], 5 * std::accumulate(x.begin(), x.end(), 0L) + 10L * n);
  EXPECT_EQ(counts[3], 5 * (n / 4));
}

TEST_F(Updates, OfAVariableRoundAlikeOnEveryRunAndDoNotStall) {
  if (device.backend() == lm::backend::host || is_fake || is_brief) GTEST_SKIP() << "the items add in turn";
  constexpr int count = 40'000'000;
  const auto sum = [&] {
    float plain = 0, atomic = 0;
    lm::parallel_for(queue, count, [&](int i) {
      plain += 0.1F * float(1 + i % 2);
      lm::atomic_ref<float>(atomic) += 1;
    });
    EXPECT_NEAR(atomic, count, 1e-6 * count);
    return plain;
  };
  const float first = sum();
  EXPECT_NEAR(first, 0.15 * count, 1e-5 * count);
  for (int run = 0; run < 3; ++run) EXPECT_EQ(sum(), first);
}

TEST_F(Updates, ThatNoItemMakesLeaveThePlaceAlone) {
  const std::span<float> absent;
  float zero = -0.0F;
  lm::parallel_for(queue, n, [&](int i) {
    if (x[i] < 1000) return;
    absent[0] += 1;
    zero += 1;
  });
  EXPECT_TRUE(std::signbit(zero));
}

TEST_F(Updates, MayTurnOutToChangeNothing) {
  struct Weights {
    int values[2];
  };
  std::vector<long> sums{5, 6};
  lm::parallel_for(queue, n, [&](int i) {
    Weights weights{{i, 1}};
    const int* chosen[] = {&weights.values[0], &weights.values[0]};
    sums[1] += *chosen[i % 2];
    sums[0] -= i % weights.values[1];
  });
  EXPECT_EQ(sums, (std::vector<long>{5, 6 + long{n} * (n - 1) / 2}));
}

TEST_F(Updates, CountBesideAnItemThatFails) {
  long sum = 0;
  const auto add_up_to = [&](int limit) {
    lm::parallel_for(queue, n, [&](int i) {
      if (i > limit) throw std::out_of_range("too far");
      sum += i;
    });
  };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { add_up_to(n - 2); }), mentions("too far"));
  sum = 0;
  add_up_to(n);
  EXPECT_EQ(sum, long{n} * (n - 1) / 2);
}

}  // namespace
