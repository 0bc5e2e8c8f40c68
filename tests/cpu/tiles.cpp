// Tiles, and rows that are transposed, give each item's own bits and touch only its own memory. The random loop nests
// vary the kernels; these vary the sizes, around every edge of a block, a tile and a piece.
#include "cpu_test.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace {

// Sums of these round, so their order shows.
template <class T = float>
std::vector<T> varied(std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = T(T(i * 2654435761U % 251) / T(7));
  return values;
}

// `launch` gets a queue and an output.
template <class T = float>
void expect_same_as_host(std::size_t count, const auto& launch) {
  std::vector<T> got = varied<T>(count), wanted = got;
  launch(lm::queue(lm::device::find("host")), std::span(wanted));
  launch(lm::default_queue(), std::span(got));
  ASSERT_EQ(got, wanted);
}

TEST(Products, AreRightAtEveryEdge) {
  for (const int rows : {3, 4, 13, 144, 301})
    for (const int columns : {7, 8, 17, 256, 530})
      for (const int steps : {0, 1, 2, 257}) {
        SCOPED_TRACE(testing::Message() << rows << " x " << columns << " x " << steps);
        const std::vector<float> a = varied(rows * steps), b = varied(steps * columns);
        expect_same_as_host(rows * columns, [&](const lm::queue& queue, std::span<float> c) {
          lm::parallel_for(queue, lm::range{rows, columns}, [&](int y, int x) {
            c[y * columns + x] *= 0.3F;
            for (int k = 0; k < steps; ++k) c[y * columns + x] += a[y * steps + k] * b[x * steps + k];
          });
        });
      }
}

// The rows that a guard leaves out do not exist.
TEST(Products, ReadNothingForItemsThatSkipTheLoop) {
  constexpr int side = 40;
  std::vector<std::vector<float>> rows(side);
  for (int row = 0; row < side; row += 3) rows[row] = varied(side + row);
  expect_same_as_host(side * side, [&](const lm::queue& queue, std::span<float> out) {
    lm::parallel_for(queue, lm::range{side, side}, [&](int y, int x) {
      if (rows[y].empty() || rows[x].empty()) return;
      float sum = 0;
      const std::size_t weight = 1 + 1000 / rows[y].size();
      for (int k = 0; k < side; ++k) sum += rows[y][k] * rows[x][k] / float(weight);
      out[y * side + x] = sum;
    });
  });
}

TEST(Products, ReportAnItemThatThrows) {
  const int side = 40;
  const std::vector<float> a = varied(side * side);
  std::vector<float> out(a.size());
  const auto item = [&](int y, int x) {
    float sum = 0;
    if (y == 21 && x == 33) throw std::range_error("here");
    for (int k = 0; k < side; ++k) sum += a[y * side + k] * a[k * side + x];
    out[y * side + x] = sum;
  };
  EXPECT_THROW(lm::parallel_for(lm::range{side, side}, item), lm::error);
}

template <class T>
class Elements : public testing::Test {};
using Sizes = testing::Types<std::uint8_t, std::uint16_t, float, double>;
TYPED_TEST_SUITE(Elements, Sizes);

TYPED_TEST(Elements, AreTransposedFromAnyFirstItemToAnyLast) {
  for (const int rows : {1, 9, 130, 1100})
    for (const int columns : {3, 16, 35, 600})
      for (const int left_out : {0, 1, columns + 2}) {
        const std::vector<TypeParam> in = varied<TypeParam>(rows * columns);
        expect_same_as_host<TypeParam>(in.size(), [&](const lm::queue& queue, std::span<TypeParam> out) {
          lm::parallel_for(queue, std::max(rows * columns - left_out, 0),
                           [&](int i) { out[i] = in[i % columns * rows + i / columns]; });
        });
      }
}

TYPED_TEST(Elements, RunAlongRowsOfAnyLengths) {
  for (const int rows : {3, 8, 100})
    for (const int longest : {1, 16, 17, 127, 300})
      for (const int spread : {1, 3, longest}) {
        const std::vector<TypeParam> in = varied<TypeParam>(rows * longest);
        expect_same_as_host<TypeParam>(in.size(), [&](const lm::queue& queue, std::span<TypeParam> out) {
          lm::parallel_for(queue, rows, [&](int row) {
            TypeParam sum = 1;
            for (int k = 0; k < longest - row % spread; ++k)
              out[row * longest + k] = sum = TypeParam(sum / 2 + in[row * longest + k]);
          });
        });
      }
}

TEST(Rows, WrapWithTheirIndex) {
  constexpr std::size_t bytes = std::size_t{1} << 32;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const std::span all(static_cast<std::uint8_t*>(memory), bytes);
  std::ranges::copy(varied<std::uint8_t>(9000), all.begin());
  std::ranges::copy(varied<std::uint8_t>(9000), all.end() - 9000);
  for (const unsigned length : {100U, 200U})
    expect_same_as_host(64, [&](const lm::queue& queue, std::span<float> out) {
      lm::parallel_for(queue, 64, [=](unsigned row) {
        float sum = 0;
        for (unsigned k = 0; k < length; ++k) sum = sum * 0.9F + float(all[row * length + k - 4050]);
        out[row] = sum;
      });
    });
  munmap(memory, bytes);
}

TEST(Columns, AreSummedInOrder) {
  for (const int steps : {0, 31, 32, 41})
    for (const int columns : {63, 300, 20'000}) {
      const std::vector<float> in = varied(steps * columns);
      expect_same_as_host(columns, [&](const lm::queue& queue, std::span<float> out) {
        lm::parallel_for(queue, columns, [&](int x) {
          for (int k = 0; k < steps; ++k) out[x] += in[k * columns + x];
        });
      });
    }
}

TEST(Transposes, MaySwapInPlace) {
  for (const int side : {5, 300})
    expect_same_as_host(side * side, [&](const lm::queue& queue, std::span<float> a) {
      lm::parallel_for(queue, lm::range{side, side}, [=](int y, int x) {
        if (x < y) std::swap(a[y * side + x], a[x * side + y]);
      });
    });
}

}  // namespace
