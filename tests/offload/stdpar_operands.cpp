// The iterators and functions that people give the standard algorithms, and what stays with the standard library.
#include "offloaded.hpp"

#include <atomic>
#include <deque>
#include <execution>
#include <list>
#include <mutex>
#include <ranges>

namespace {

using std::execution::par;

class Operands : public Offloaded {
 protected:
  const int n = is_simulated ? 500 : 20'000;
  const std::vector<int> in = counting(n);
  std::vector<int> out = std::vector<int>(n);
};

// As many programs write it: it refers to its own member, and lacks most operators.
struct Counter {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int;
  using difference_type = int;
  using pointer = int*;
  using reference = int&;

  int& operator*() { return value; }
  int operator[](int offset) const { return value + offset; }
  Counter& operator++() { return ++value, *this; }
  Counter operator+(int offset) const { return {value + offset}; }
  int operator-(const Counter& other) const { return value - other.value; }
  auto operator<=>(const Counter&) const = default;

  int value;
};

TEST_F(Operands, IteratorsThatComputeTheirElements) {
  std::for_each(par, Counter{0}, Counter{n}, [&](const int& i) { out[i] = i; });
  EXPECT_EQ(out, in);
  const auto doubled =
      std::views::iota(std::size_t{0}, out.size()) | std::views::transform([&](std::size_t i) { return 2 * in[i]; });
  std::copy(std::execution::parallel_policy(), doubled.begin(), doubled.end(), out.rbegin());
  EXPECT_EQ(std::pair(out.front(), out.back()), std::pair(2 * n - 2, 0));
  EXPECT_EQ(launches(), 2);
}

struct Best {
  int value, place;
};

TEST_F(Operands, AnyOperatorReducesAFunctionOfAnIndex) {
  const int* x = in.data();
  const auto indices = std::views::iota(0, n);
  const auto most = [](int a, int b) { return std::max(a, b); };
  EXPECT_EQ(std::transform_reduce(par, indices.begin(), indices.end(), -1, most, [=](int i) { return x[i] % 400; }),
            399);
  EXPECT_EQ(launches(), 1);
  const auto better = [](Best a, Best b) {
    return std::pair(b.value, -b.place) > std::pair(a.value, -a.place) ? b : a;
  };
  const Best best = std::transform_reduce(par, indices.begin(), indices.end(), Best{-1, -1}, better,
                                          [=](int i) { return Best{x[i] % 400, i}; });
  EXPECT_EQ(std::pair(best.value, best.place), std::pair(399, 399));
  EXPECT_GT(launches(), 1);
}

TEST_F(Operands, AnElementsAddressGivesItsIndex) {
  std::for_each(par, out.begin() + 1, out.end(), [&](int& each) { each = in[&each - out.data()]; });
  EXPECT_EQ(out, in);
  EXPECT_EQ(launches(), 1);
}

TEST_F(Operands, OtherContainersGiveTheirAnswers) {
  std::deque<int> pieces(in.begin(), in.end());
  std::transform(par, pieces.begin(), pieces.end(), pieces.begin(), std::negate<>());
  EXPECT_EQ(pieces[n - 2], 2 - n);
  std::vector<std::string> words{"bb", std::string(40, 'c'), "a"};
  std::sort(par, words.begin(), words.end());
  EXPECT_EQ(std::count_if(par, words.begin(), words.end(), [](const std::string& word) { return word[0] != 'a'; }), 2);
  EXPECT_EQ(words[1], "bb");
}

TEST_F(Operands, EachElementIsTestedOnce) {
  std::atomic<int> tests = 0;
  const auto end = std::copy_if(par, in.begin(), in.end(), out.begin(), [&](int v) { return ++tests, v % 2 == 1; });
  EXPECT_EQ(std::pair(tests.load(), end[-1]), std::pair(n, n - 1));
  EXPECT_GT(launches(), 0);
}

TEST_F(Operands, ALateMatchIsFound) {
  if (is_simulated) GTEST_SKIP();
  const auto numbers = std::views::iota(0, 6'000'000);
  for (const int wanted : {(1 << 18) - 1, 1 << 18, 5'999'999, 6'000'000})
    EXPECT_EQ(std::find_if(par, numbers.begin(), numbers.end(), [=](int v) { return v >= wanted; }) - numbers.begin(),
              wanted);
  EXPECT_EQ(launches(), 9);
}

struct WithScratch {
  int operator()(int value) {
    scratch[value % 2] = value;
    return scratch[value & 1];
  }

  std::vector<int> scratch{0, 0};
};

TEST_F(Operands, WhatNoKernelCanDoStays) {
  std::mutex mutex;
  std::vector<int> gathered;
  std::for_each(par, in.begin(), in.end(), [&](int value) {
    const std::lock_guard lock(mutex);
    gathered.push_back(value);
  });
  EXPECT_EQ(gathered.size(), n);
  const std::list<int> linked(in.begin(), in.end());
  EXPECT_EQ(std::count(par, linked.begin(), linked.end(), 7), 1);
  std::transform(par, in.begin(), in.end(), out.begin(), WithScratch());
  EXPECT_EQ(out, in);
  const std::vector<double> halves(2, 0.5);
  EXPECT_LE(std::reduce(par, halves.begin(), halves.end(), 0), 1);  // NOLINT(bugprone-fold-init-type)
  std::fill(std::execution::seq, out.begin(), out.end(), 1);
  EXPECT_EQ(launches(), 0);
}

TEST_F(Operands, ARefusedLaunchIsMadeByTheStandardLibrary) {
  out[0] = 4;
  std::replace(par, out.begin() + 1, out.end(), 0, 3);
  std::fill(par, out.begin(), out.end(), out[0]);
  EXPECT_THAT(out, testing::Each(4));
}

}  // namespace
