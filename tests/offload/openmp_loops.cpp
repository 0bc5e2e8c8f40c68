// `parallel for` in all its forms becomes a kernel, and gives the answer that threads would.
#include "openmp.hpp"

#include <climits>
#include <complex>
#include <span>

namespace {

using Loops = OpenMp;

// The head is run serially too. Each value that `i` takes is counted at `place`.
#define EXPECT_AS_SERIAL(place, ...)                                                \
  do {                                                                              \
    std::vector<int> serial(256), parallel(256);                                    \
    for (__VA_ARGS__) ++serial[place];                                              \
    _Pragma("omp parallel for") for (__VA_ARGS__)++ parallel[place];                \
    EXPECT_EQ(parallel, serial) << #__VA_ARGS__;                                    \
    EXPECT_EQ(launches(), serial != std::vector<int>(256) ? 1 : 0) << #__VA_ARGS__; \
  } while (false)

TEST_F(Loops, EveryCanonicalFormVisitsItsValues) {
  const int step = n > 0 ? 7 : 0;
  long i = 0;
  EXPECT_AS_SERIAL(i + 100, int i = -100; i <= 100; i += step);
  EXPECT_AS_SERIAL(i, unsigned i = 200; i > 3; i -= 3);
  EXPECT_AS_SERIAL(i, i = 255; 0 <= i; --i);
  EXPECT_AS_SERIAL(i, std::size_t i = 5; i != 77; i++);
  EXPECT_AS_SERIAL(i, short i = 9; 200 > i; i = step * 2 + i);
  EXPECT_AS_SERIAL(i, auto i = 250; i >= step - 1; i = i - step);
  EXPECT_AS_SERIAL(INT_MAX - i, int i = INT_MAX - 200; i < INT_MAX; ++i);
  EXPECT_AS_SERIAL(*i, const int* i = in.data() + 3; i < in.data() + 99; i += 2);
  EXPECT_AS_SERIAL(*i, auto i = in.begin(); i != in.begin() + 50; ++i);
  EXPECT_AS_SERIAL(i, const int i : std::span(in).first(30));
  EXPECT_AS_SERIAL(i, int i = 5; i < step - 7; ++i);
  EXPECT_AS_SERIAL(i, unsigned i = 9; i <= 8; ++i);
}

TEST_F(Loops, EachStatementCanBeTheBody) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    if (i % 3 == 0)
      continue;
    else if (i % 3 == 1)
      do out[i] += 2;
      while (out[i] < 4);
#pragma omp parallel for schedule(dynamic, 4) default(none) shared(out) num_threads(2)
  for (int& each : out) switch (each) {
      case 5: each = 1; break;
      default: each = 0;
    }
  EXPECT_EQ(launches(), 2);
  for (int i = 0; i < n; ++i) ASSERT_EQ(out[i], i % 3 == 1 ? 1 : 0);
}

TEST_F(Loops, CollapseTakesAsManyLoopsAsItCan) {
  int a = 0, b = 0, c = 0, d = 0;
#pragma omp parallel for collapse(4)
  for (a = 0; a < 3; ++a)
    for (b = 4; b > 0; --b) {
      for (c = 0; c < 10; c += 2)
        for (d = 0; d < 6; ++d) out[((a * 4 + b - 1) * 5 + c / 2) * 6 + d] += 2;
    }
  EXPECT_EQ(std::ranges::count(out, 1), 360);
  long triangle = 0;
#pragma omp parallel for collapse(2) reduction(+ : triangle)
  for (int y = 0; y < 100; ++y)
    for (int x = 0; x <= y; ++x) ++triangle;
  EXPECT_EQ(triangle, 5050);
  EXPECT_EQ(launches(), 2);
}

TEST_F(Loops, PrivateVariablesLeaveTheOriginalsAlone) {
  int scratch = 7, pair[2] = {8, 9}, i = -5, last = 0, last_pair[2] = {};
  const std::vector<int> table{10, 20};
  int* target = out.data();
#pragma omp parallel for private(scratch, pair) firstprivate(table, target) lastprivate(last, last_pair)
  for (i = 0; i < n; ++i) {
    scratch = table[i % 2];
    pair[i % 2] = i;
    last = last_pair[0] = last_pair[1] = 2 * i;
    target[i] = scratch + pair[i % 2];
  }
  EXPECT_EQ(std::tuple(scratch, pair[0], pair[1], i), std::tuple(7, 8, 9, -5));
  EXPECT_EQ(std::tuple(last, last_pair[1], out[10], out[11]), std::tuple(2 * n - 2, 2 * n - 2, 20, 31));
#pragma omp parallel for lastprivate(i)
  for (i = 1; i < 100; i += 7) out[i] = 0;
  EXPECT_EQ(i, 106);
#pragma omp parallel for simd
  for (i = 0; i < 40; ++i) out[i] = 0;
  EXPECT_EQ(i, 40);
  EXPECT_EQ(launches(), 3);
}

TEST_F(Loops, EveryOperatorReduces) {
  double sum = 0.5, product = 3;
  float least = 1e9F, most = -1;
  long difference = 10;
  unsigned ands = ~0U, ors = 1U << 31, xors = 0;
  bool all = true, any = false;
  // clang-format off
#pragma omp parallel for reduction(+ : sum) reduction(- : difference) reduction(* : product) reduction(min : least) \
    reduction(max : most) reduction(& : ands) reduction(| : ors) reduction(^ : xors) reduction(&& : all) reduction(|| : any)
  // clang-format on
  for (int i = 0; i < 1024; ++i) {
    sum += in[i];
    difference -= 2;
    if (i % 256 == 0) product *= 2;
    least = std::min(least, float(in[i] + 3));
    if (float(in[i]) > most) most = float(in[i]);
    ands &= ~(1U << i % 4);
    ors |= in[i];
    xors ^= in[i] + 1;
    all = all && in[i] != 500;
    any = any || in[i] == 700;
  }
  EXPECT_EQ(std::tuple(sum, difference, product, least, most), std::tuple(523'776.5, -2038, 48, 3, 1023));
  EXPECT_EQ(std::tuple(ands, ors, xors, all, any), std::tuple(~15U, 1U << 31 | 1023, 1024, false, true));
  EXPECT_EQ(launches(), 1);
}

TEST_F(Loops, ArraysAndSectionsReduce) {
  int counts[4] = {1, 0, 0, 0}, tops[2][2] = {};
  std::vector<long> bins(10, 5);
  long* middle = bins.data();
#pragma omp parallel for reduction(+ : counts, middle[2 : 5]) reduction(max : tops)
  for (int i = 0; i < 1000; ++i) {
    ++counts[in[i] % 4];
    middle[2 + in[i] % 5] += 2;
    tops[i % 2][i / 500] = std::max(tops[i % 2][i / 500], in[i]);
  }
  EXPECT_THAT(counts, testing::ElementsAre(251, 250, 250, 250));
  EXPECT_THAT(bins, testing::ElementsAre(5, 5, 405, 405, 405, 405, 405, 5, 5, 5));
  EXPECT_EQ(std::tuple(tops[0][0], tops[1][0], tops[0][1], tops[1][1]), std::tuple(498, 499, 998, 999));
  EXPECT_EQ(launches(), 1);
}

// For all that its index shows, each table could reach into the other, wherever the heap has put their copies.
TEST_F(Loops, SectionsAtAnyIndexReduce) {
  std::vector<long> bins(10, 5), tops(2);
  long *counts = bins.data(), *last = tops.data();
  for (int round = 0; round < 3; ++round) {
#pragma omp parallel for reduction(+ : counts[0 : 10]) reduction(max : last[0 : 2])
    for (int i = 0; i < 1000; ++i) {
      ++counts[in[i] / 100];
      last[in[i] / 500] = std::max(last[in[i] / 500], long{i});
    }
  }
  EXPECT_THAT(bins, testing::Each(305));
  EXPECT_THAT(tops, testing::ElementsAre(499, 999));
  EXPECT_EQ(launches(), 3);
}

struct Best {
  int value, place;
};
#pragma omp declare reduction(best:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = Best{-1, -1})
#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)

TEST_F(Loops, DeclaredReductionsKeepTheOrder) {
  Best found{-1, -1};
  std::complex<double> total = 1;
#pragma omp parallel for reduction(best : found) reduction(+ : total)
  for (int i = 0; i < n; ++i) {
    if (in[i] % 700 > found.value) found = {in[i] % 700, i};
    total += std::complex<double>(1, 2);
  }
  EXPECT_EQ(std::tuple(found.value, found.place), std::tuple(699, 699));
  EXPECT_EQ(total, std::complex<double>(n + 1, 2 * n));
  EXPECT_GE(launches(), 3);
}

TEST_F(Loops, AtomicsCount) {
  std::vector<double> bins(4);
  int next = 0;
#pragma omp parallel for
  for (int i = 0; i < 1000; ++i) {
#pragma omp atomic
    bins[in[i] % 4] += 0.5;
    int own = 0;
#pragma omp atomic capture
    own = next++;
    out[i] = own;
  }
  EXPECT_THAT(bins, testing::Each(125));
  std::sort(out.begin(), out.begin() + 1000);
  EXPECT_TRUE(std::equal(out.begin(), out.begin() + 1000, in.begin()));
  EXPECT_EQ(launches(), 1);
}

template <class T>
struct Scaler {
  T factor;
  std::vector<T> values;

  T scale() {
    T sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (std::size_t i = 0; i < values.size(); ++i) {
      T part = 0;
#pragma omp simd reduction(+ : part)
      for (int k = 0; k < 4; ++k) part += factor;
      sum += values[i] *= part;
    }
    return sum;
  }
};

TEST_F(Loops, TemplatesAndMembersWork) {
  EXPECT_EQ((Scaler<float>{0.5F, {1, 2, 3}}.scale()), 12);
  EXPECT_EQ((Scaler<long>{2, {1, 2}}.scale()), 24);
  EXPECT_EQ(launches(), 2);
}

// Whether an inner loop may be a dimension depends on these arguments.
[[gnu::noinline]] void add_left_neighbours(int* to, const int* from, int rows, int columns) {
#pragma omp parallel for
  for (int y = 0; y < rows; ++y)
    for (int x = 1; x < columns; ++x) to[y * columns + x] = from[y * columns + x - 1] + 1;
}

TEST_F(Loops, AnInnerLoopThatBuildsOnItselfStaysInOrder) {
  add_left_neighbours(out.data(), in.data(), 10, 100);
  EXPECT_EQ(out[999], 999);
  std::ranges::fill(out, 0);
  add_left_neighbours(out.data(), out.data(), 10, 100);
  EXPECT_EQ(out[999], 99);

  int running = 0;
#pragma omp parallel for private(running)
  for (int y = 0; y < 10; ++y)
    for (int x = 0; x < 100; ++x) {
      if (x == 0) running = y;
      out[y * 100 + x] = running += 2;
    }
  EXPECT_EQ(out[999], 209);

  const auto skip = [](int& x) { x += 9; };
#pragma omp parallel for
  for (int y = 0; y < 10; ++y)
    for (int x = 0; x < 100; ++x) {
      out[y * 100 + x] = -7;
      skip(x);
    }
  EXPECT_EQ(std::ranges::count(out, -7), 100);

  std::vector<float> sums(4, 1e8F);  // too large for a term to count, if they are added one by one
#pragma omp parallel for
  for (int y = 0; y < 4; ++y)
    for (int x = 0; x < 300; ++x) sums[y] += float(in[x] % 2);
  EXPECT_THAT(sums, testing::Each(1e8F));

#pragma omp parallel for
  for (int y = 0; y < 4; ++y)
    for (int x = 0; x < 300; ++x) out[y] = x;
  EXPECT_EQ(out[3], 299);
  EXPECT_EQ(launches(), 6);
}

}  // namespace
