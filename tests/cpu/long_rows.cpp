// Vectors clear of an item's borders run other code than those across them, and large outputs are stored another way.
#include "cpu_test.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace {

// Long enough for each thread's chunks to be aligned, and to hold whole vectors.
constexpr int length = 70'001;

// `item` gets the index and two numbers, which put the borders at every place in a vector.
template <class T>
void expect_same_as_a_loop(std::initializer_list<T> starts, std::initializer_list<T> bounds, auto item) {
  std::vector<std::uint32_t> got(length), wanted(length);
  for (const T start : starts)
    for (const T bound : bounds)
      for (const T shift : {0, 1, 15, 16, 31, 47, 63}) {
        const T first = start + shift;
        for (int i = 0; i < length; ++i) wanted[i] = item(T(i), first, bound);
        lm::parallel_for(length, [&](T i) {
          cpu_only();
          got[i] = item(i, first, bound);
        });
        ASSERT_EQ(got, wanted) << "from " << first << ", with a bound of " << bound;
      }
}

template <class T>
class Borders : public testing::Test {
 protected:
  // Unsigned values wrap within the range, and signed ones pass zero.
  static void expect_right(auto item) {
    constexpr T middle = std::numeric_limits<T>::max() / 2;
    expect_same_as_a_loop<T>({0, T(-5000), middle - 5000}, {0, 1, 7, 128, 1000, T(-1), T(-300), middle}, item);
  }
};
using Indices = testing::Types<int, unsigned, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(Borders, Indices);

TYPED_TEST(Borders, Comparisons) {
  this->expect_right([](auto i, auto first, auto bound) {
    const auto up = first + i, down = first - 3 * i;
    return (up < bound) + 2 * (up == bound) + 4 * (down != bound) + 8 * (down >= bound) + 16 * (up > 0 && up < 300);
  });
}

TYPED_TEST(Borders, Clamps) {
  this->expect_right([](auto i, auto first, auto bound) { return std::uint32_t(std::min(first + i, bound)); });
  this->expect_right([](auto i, auto first, auto bound) {
    return std::uint32_t(std::min<decltype(i)>(std::max(first - i, bound), 2000));
  });
}

TYPED_TEST(Borders, QuotientsAndRemainders) {
  this->expect_right([](auto i, auto first, auto bound) {
    return bound == 0 ? 0 : std::uint32_t((first + i) / bound) * 31 + std::uint32_t((first - i) % bound);
  });
  this->expect_right(
      [](auto i, auto first, auto) { return std::uint32_t((first + i) / 640 ^ (first + 2 * i) % 1000); });
}

TYPED_TEST(Borders, OneAfterAnother) {
  this->expect_right([](auto i, auto first, auto bound) {
    const auto column = bound <= 0 ? 0 : (first + i) % bound;
    return column == 0 || column == bound - 1 ? 1 : std::uint32_t(std::min<decltype(i)>(column + 2, 900));
  });
}

TYPED_TEST(Borders, InLoops) {
  this->expect_right([](auto i, auto first, auto bound) {
    std::uint32_t sum = 0;
    for (decltype(i) k = 0; k < (first & 3) + 2; ++k) {
      const auto up = first + i + 9 * k, down = first + i - 20 * k;
      sum = sum * 3 + (down >= bound) + 2 * (up == bound) + std::uint32_t(std::min(up, bound));
      if (bound > 0) sum += std::uint32_t(down % bound);
    }
    return sum;
  });
}

TYPED_TEST(Borders, OfLoops) {
  this->expect_right([](auto i, auto first, auto bound) {
    const auto centre = first + i, radius = (first & 3) + 1;
    std::uint32_t sum = 0, steps = 0;
    for (auto j = centre - radius; j < std::min(centre + radius, bound); ++j, ++steps) sum = sum * 3 + std::uint32_t(j);
    return sum + steps;
  });
}

TEST(Borders, OfAWrappedGrid) {
  constexpr int height = 70;
  for (const int width : {1, 63, 129, 1100}) {
    std::vector<int> in(height * width), got(in.size()), wanted(in.size());
    std::iota(in.begin(), in.end(), 0);
    const auto around = [&](int y, int x) {
      return in[(y + 1) % height * width + (x + width - 1) % width] +
             3 * in[y * width + std::clamp(x + 2, 0, width - 1)];
    };
    for (int i = 0; i < height * width; ++i) wanted[i] = around(i / width, i % width);
    lm::parallel_for(lm::range{height, width}, [&](int y, int x) {
      cpu_only();
      got[y * width + x] = around(y, x);
    });
    ASSERT_EQ(got, wanted) << width;
    std::ranges::fill(got, 0);
    lm::parallel_for(height * width, [&](int i) {
      cpu_only();
      got[i] = around(i / width, i % width);
    });
    ASSERT_EQ(got, wanted) << width;
  }
}

TEST(LargeOutputs, AreWholeAtAnyAlignment) {
  constexpr int n = 40'000'000, margin = 64;
  std::vector<float> reals(n + 2 * margin);
  std::vector<std::uint8_t> bytes(reals.size());
  for (const int offset : {0, 1, 12, 35}) {
    std::ranges::fill(reals, -1);
    std::ranges::fill(bytes, 255);
    const auto out = std::span(reals).subspan(offset, n);
    const auto small_out = std::span(bytes).subspan(offset, n);
    lm::parallel_for(n, [&](int i) {
      cpu_only();
      out[i] = float(i % 1024);
      if (i > 100) small_out[i] = i & 127;
    });
    for (int k = 0; k < n + 2 * margin; ++k) {
      const int i = k - offset;
      if (reals[k] != (i >= 0 && i < n ? float(i % 1024) : -1) || bytes[k] != (i > 100 && i < n ? i & 127 : 255))
        FAIL() << "element " << i << " at offset " << offset;
    }
  }
}

}  // namespace
