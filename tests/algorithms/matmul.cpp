#include "support/helpers.hpp"

#include <cmath>
#include <random>
#include <span>

namespace {

using lm::detail::matrices::sum_for;

// Some rows, perhaps with a gap after each, that start anywhere in their vector.
struct Placement {
  int first, pitch, size;

  Placement(int rows, int columns, std::mt19937& generator) {
    const bool is_aligned = generator() % 4 != 0;
    first = is_aligned ? 16 * int(generator() % 3) : int(generator() % 5);
    pitch = is_aligned ? (columns + 15) / 16 * 16 : columns + int(generator() % 3);
    size = first + std::max(rows - 1, 0) * pitch + columns;
  }
  template <bool IsTransposed>
  int at(int row, int column) const {
    return IsTransposed ? first + column * pitch + row : first + row * pitch + column;
  }
};

// Any kernel but matmul's, in higher precision than all sums but doubles have. Each has its terms' magnitudes too.
std::vector<lm::double2> multiply_plainly(const lm::queue& queue, int m, int n, int k, const std::vector<double>& a,
                                          const std::vector<double>& b) {
  std::vector<lm::double2> sums(std::size_t(m) * n);
  lm::parallel_for(queue, lm::range{m, n}, [&](int y, int x) {
    double sum = 0, magnitude = 0;
    for (int i = 0; i < k; ++i) sum += a[y * k + i] * b[i * n + x], magnitude += std::abs(a[y * k + i] * b[i * n + x]);
    sums[y * n + x] = {sum, magnitude};
  });
  return sums;
}

class Matmul : public OnDevice {
 protected:
  // On a GPU they reach each width of tile, several tiles for a group, and terms that groups share out.
  std::vector<std::array<int, 3>> shapes() {
    std::vector<std::array<int, 3>> all{{1, 1, 1}, {5, 3, 0}};
    const bool is_large = device.info().is_gpu && !is_brief;
    if (is_large)
      all.insert(
          all.end(),
          {{2600, 2900, 200}, {2100, 1000, 600}, {130, 70, 9000}, {500, 1100, 2100}, {1, 3000, 500}, {3000, 1, 500}});
    const auto side = [&] {
      return int(generator() % (generator() % 3 == 0 || is_simulated ? 9 : device.info().is_gpu ? 700 : 150));
    };
    for (int round = 0; round < (is_large ? 30 : 6); ++round) all.push_back({side(), side(), side()});
    return all;
  }

  // Evaluates gives the factors a branch, which keeps them from being copied.
  template <class T, bool TurnsA, bool TurnsB, bool TurnsResult, bool Evaluates = false>
  void expect_within_bound() {
    using Sum = sum_for<T>;
    if (!device.info().has_double) GTEST_SKIP();
    for (const auto& shape : shapes()) {
      const int m = shape[0], n = shape[1], k = shape[2];
      const Placement in_a(TurnsA ? k : m, TurnsA ? m : k, generator), in_b(TurnsB ? n : k, TurnsB ? k : n, generator),
          in_c(TurnsResult ? n : m, TurnsResult ? m : n, generator);
      // What lies in the gaps would spoil any sum.
      const T spoiler = std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::quiet_NaN();
      std::vector<T> a(in_a.size, spoiler), b(in_b.size, spoiler);
      const auto left = [&](int y, int i) { return Evaluates && (y + i) % 7 == 0 ? T(1) : a[in_a.at<TurnsA>(y, i)]; };
      const auto right = [&](int i, int x) {
        return Evaluates ? T(-b[in_b.at<TurnsB>(i, x)]) : b[in_b.at<TurnsB>(i, x)];
      };
      std::vector<double> exact_a(m * k), exact_b(k * n);
      // With so few digits, the sums of doubles are exact in any order.
      const auto draw = [&] { return T(float(generator() % (254 << 8)) / 256 - 127); };
      for (int at = 0; at < m * k; ++at)
        a[in_a.at<TurnsA>(at / k, at % k)] = draw(), exact_a[at] = Sum(left(at / k, at % k));
      for (int at = 0; at < k * n; ++at)
        b[in_b.at<TurnsB>(at / n, at % n)] = draw(), exact_b[at] = Sum(right(at / n, at % n));

      std::vector<Sum> c(in_c.size, 1);
      lm::matmul(queue, m, n, k, left, right, [&](int y, int x, Sum sum) { c[in_c.at<TurnsResult>(y, x)] += sum; });
      const std::vector<lm::double2> wanted = multiply_plainly(queue, m, n, k, exact_a, exact_b);
      const double roundoff = std::is_same_v<Sum, float> ? (k + 1) * 0x1p-23 : 0;
      for (int at = 0; at < m * n; ++at) {
        Sum& got = c[in_c.at<TurnsResult>(at / n, at % n)];
        if (!(std::abs(got - (wanted[at][0] + 1)) <= roundoff * (wanted[at][1] + 1))) {
          FAIL() << testing::PrintToString(shape) << " has " << got - 1 << " for " << wanted[at][0] << " in row "
                 << at / n << ", column " << at % n;
        }
        got = 1;
      }
      EXPECT_EQ(std::ranges::count(c, 1), c.size()) << "a gap was written, in " << testing::PrintToString(shape);
    }
  }

  std::mt19937 generator{1};
};

TEST_F(Matmul, OfBfloat16s) { expect_within_bound<lm::bfloat16, false, false, false>(); }
TEST_F(Matmul, OfTransposedHalves) { expect_within_bound<lm::half, true, true, false>(); }
TEST_F(Matmul, IntoColumns) { expect_within_bound<lm::half, false, true, true>(); }
TEST_F(Matmul, OfEvaluatedFactors) { expect_within_bound<lm::bfloat16, false, false, false, true>(); }
TEST_F(Matmul, OfBytes) { expect_within_bound<std::int8_t, false, false, false>(); }
TEST_F(Matmul, OfEvaluatedBytes) { expect_within_bound<std::int8_t, true, true, true, true>(); }
TEST_F(Matmul, OfFloats) { expect_within_bound<float, false, false, false>(); }
TEST_F(Matmul, OfTransposedFloats) { expect_within_bound<float, true, true, false>(); }
TEST_F(Matmul, OfDoubles) { expect_within_bound<double, false, false, false>(); }
TEST_F(Matmul, OfEvaluatedDoubles) { expect_within_bound<double, true, true, false, true>(); }

TEST_F(Matmul, TakesPointersAndUnsignedIndicesAndUpdatesSharedPlaces) {
  const unsigned m = is_simulated ? 5 : 200, n = 24, k = 80;
  const std::vector<lm::half> ones(m * k, 1);
  std::vector<lm::half> columns(n * k);
  for (unsigned at = 0; at < n * k; ++at) columns[at] = at / k;
  std::vector<float> totals(m);
  lm::matmul(
      queue, m, n, k, [=, a = ones.data()](unsigned y, unsigned i) { return a[y * k + i]; },
      [=, b = columns.data()](unsigned i, unsigned x) { return b[x * k + i]; },
      [&](unsigned y, unsigned, float sum) { totals[y] += sum; });
  EXPECT_THAT(totals, testing::Each(k * n * (n - 1) / 2));
}

TEST_F(Matmul, ReportsAFaultInAFactor) {
  const std::vector<lm::half> a(20 * 30 - 1);
  std::vector<float> c(20 * 20);
  EXPECT_THROW(lm::matmul(
                   queue, 20, 20, 30, [&](int y, int i) { return a.at(y * 30 + i); },
                   [](int, int) { return lm::half(1); }, [&](int y, int x, float sum) { c[y * 20 + x] = sum; })
                   .wait(),
               lm::kernel_error);
}

TEST_F(Matmul, TakesBuffersAndIsRecorded) {
  const lm::buffer<lm::bfloat16, 2> a(3, 40);
  const lm::buffer<float, 2> b(40, 20);
  const lm::buffer<lm::half, 2> c(3, 20);
  lm::fill(queue, b, 0.5F);
  const lm::graph step = lm::record(queue, [&] { lm::matmul(queue, 3, 20, 40, a, b, c); });
  lm::fill(queue, a, 3);
  step.run().wait();
  EXPECT_THAT(c.to_vector(), testing::Each(60));
}

TEST_F(Matmul, NamesASideThatIsWrong) {
  const lm::buffer<float, 2> a(4, 5), c(4, 4);
  const auto ones = [](short, auto) { return 1.F; };
  const auto few_ones = [](short, short) { return 1.F; };
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::matmul(queue, 4, 4, -1, a, ones, c); }),
              mentions("matmul.cpp", "k is -1"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::matmul(queue, 4, 4, 5, a, a, c); }),
              mentions("5 x 4", "second factor", "4 x 5"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::matmul(queue, 4, 4, 40'000, few_ones, few_ones, c); }),
              mentions("40000", "32767"));
}

}  // namespace
