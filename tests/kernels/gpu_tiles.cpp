// A GPU's tiles give each item's own bits and touch only its own memory. The random loop nests vary the kernels; these
// have the edges, and what those lack.
#include <lambent/lambent.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <span>

namespace {

namespace lm = lambent;

const int settings = setenv("LAMBENT_TILES", "always", 1) + setenv("LAMBENT_LOG", "launches", 1);

// Sums of these round, so their order shows.
std::vector<float> varied(std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = float(i * 2654435761U % 251) / 7;
  return values;
}

class GpuTiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!lm::default_queue().device().info().is_gpu) GTEST_SKIP() << "only a GPU has these tiles";
  }

  // `launch` gets a queue and an output.
  template <class T>
  static void expect_same_as_host(std::vector<T> got, const auto& launch, bool has_tiles = true) {
    std::vector<T> wanted = got;
    testing::internal::CaptureStderr();
    launch(lm::queue(lm::device::find("host")), std::span(wanted));
    launch(lm::default_queue(), std::span(got));
    const std::string log = testing::internal::GetCapturedStderr();
    EXPECT_EQ(log.find("in tiles") != std::string::npos, has_tiles) << log;
    EXPECT_TRUE(got == wanted);
  }
};

TEST_F(GpuTiles, OfProductsAreRightAtEveryEdge) {
  for (const auto& size : {std::array{1, 1, 0}, {3, 129, 1}, {65, 17, 7}, {9, 31, 8}, {2, 5, 16}, {17, 20, 27}}) {
    const int rows = size[0], columns = size[1], steps = size[2];
    SCOPED_TRACE(testing::PrintToString(size));
    const std::vector<float> a = varied(rows * steps), b = varied(steps * columns);
    expect_same_as_host(varied(rows * columns), [&](const lm::queue& queue, std::span<float> c) {
      lm::parallel_for(queue, lm::range{rows, columns}, [&](int y, int x) {
        c[y * columns + x] *= 0.3F;
        for (int k = 0; k < steps; ++k) c[y * columns + x] += a[y * steps + k] * b[x * steps + k];
      });
    });
  }
}

// The rows that a guard leaves out do not exist.
TEST_F(GpuTiles, OfProductsReadNothingForItemsThatSkipTheLoop) {
  const int side = 40;
  std::vector<std::vector<float>> rows(side);
  for (int row = 1; row < side; row += 3) rows[row] = varied(side + row);
  expect_same_as_host(varied(side * side), [&, length = side - 29](const lm::queue& queue, std::span<float> out) {
    lm::parallel_for(queue, lm::range{side, side}, [&](int y, int x) {
      if (rows[y].empty() || rows[x].empty()) return;
      float sum = 0;
      for (int k = 0; k < length; ++k) sum += rows[y][k] * rows[x][k];
      out[y * side + x] = sum;
    });
  });
}

TEST_F(GpuTiles, ReportAnItemThatThrowsBetweenLoops) {
  const int side = 40;
  const std::vector<float> a = varied(side * side);
  std::vector<float> out(a.size());
  const auto launch = [&](int length) {
    lm::parallel_for(side, [&](int row) {
      float sum = 0;
      for (int k = 0; k < length; ++k) sum += a[row * side + k];
      if (row == 21) throw std::range_error("here");
      for (int k = 0; k < length; ++k) out[row * side + k] = sum;
    });
  };
  EXPECT_THAT([&] { launch(side); }, testing::ThrowsMessage<lm::kernel_error>(testing::HasSubstr("21")));
}

TEST_F(GpuTiles, OfRowsPassValuesAndStoresFromLoopToLoop) {
  for (const auto& size : {std::array{1, 1}, {17, 257}, {300, 9}}) {
    const int rows = size[0], length = size[1];
    const std::vector<float> a = varied(rows * length);
    expect_same_as_host(varied(a.size() + rows), [&](const lm::queue& queue, std::span<float> out) {
      lm::parallel_for(queue, rows, [&](int row) {
        float* own = &out[row * (length + 1)];
        float sum = own[0] = 1;
        for (int k = 0; k < length; ++k) own[k + 1] = sum += a[row * length + k];
        if (row % 5 == 4) return;
        for (int k = row % 3; k < length; ++k) own[k] = sum / (1 + own[k]) + own[length];
      });
    });
  }
}

TEST_F(GpuTiles, OfSparseRowsMayBeEmptyLongOrApart) {
  const int rows = 300;
  for (const int gap : {0, 1}) {
    std::vector<int> starts, ends;
    for (int row = 0; row < rows; ++row) {
      starts.push_back(row == 0 ? 5 : ends.back() + (row == 290 ? gap : 0));
      ends.push_back(starts.back() + (row == 7 ? 2500 : row % 9 * (row / 20 % 2)));
    }
    const std::vector<float> values = varied(ends.back()), x = varied(rows);
    std::vector<int> columns(values.size(), 1 << 30);
    for (int row = 0; row < rows; ++row)
      for (int k = starts[row]; k < ends[row]; ++k) columns[k] = k * 31 % rows;
    expect_same_as_host(varied(rows), [&](const lm::queue& queue, std::span<float> y) {
      lm::parallel_for(queue, rows, [&](int row) {
        float sum = 0;
        for (int k = starts[row]; k < ends[row]; ++k) sum += values[k] * (x[columns[k]] - x[row]);
        y[row] = sum;
      });
    });
  }
}

struct Body {
  bool is_alive;
  short kind;
  float mass;
  double place[3];
  int hits;

  bool operator==(const Body&) const = default;
};

TEST_F(GpuTiles, OfStructsKeepMembersOfAnySize) {
  std::vector<Body> bodies;
  for (const float value : varied(1100)) bodies.push_back({value > 9, short(value), value, {value, 1, 2}, 0});
  expect_same_as_host(bodies, [](const lm::queue& queue, std::span<Body> all) {
    lm::parallel_for(queue, all.size() + 300, [=](std::size_t i) {
      if (i >= all.size() - 200) return;
      Body& each = all[i];
      each.place[0] += each.place[2] * each.mass;
      if (each.is_alive) each.hits += each.kind;
      each.is_alive = each.place[0] > 50;
    });
  });
}

TEST_F(GpuTiles, TakeOneIndexAsTwoOnlyForLongRows) {
  for (const int length : {-20, 3, 16, 70}) {
    const std::vector<float> a = varied(80 * 70);
    expect_same_as_host(
        varied(1000),
        [&](const lm::queue& queue, std::span<float> out) {
          lm::parallel_for(queue, 999,
                           [&](int i) { out[i] = a[i % length * length * (length > 0) + 60 + i / length]; });
        },
        /*has_tiles=*/length >= 16);
  }
}

// The tiles start before the range, by as much as aligns their stores.
TEST_F(GpuTiles, OfStencilsCoverJustTheInterior) {
  for (const auto& size : {std::array{3, 3, 3}, {7, 11, 34}, {4, 6, 67}}) {
    const int depth = size[0], height = size[1], width = size[2], plane = height * width;
    SCOPED_TRACE(testing::PrintToString(size));
    const std::vector<float> in = varied(depth * plane);
    expect_same_as_host(varied(in.size()), [&](const lm::queue& queue, std::span<float> out) {
      lm::parallel_for(queue, lm::range{depth - 2, height - 2, width - 2}, [&](int z, int y, int x) {
        const int at = (z + 1) * plane + (y + 1) * width + x + 1;
        out[at] += in[at - plane] + in[at - width] + in[at - 1] + in[at] + in[at + 1] + in[at + width] + in[at + plane];
      });
    });
  }
}

// The arrays hold just what the live items read. The longest filter takes two chunks of steps.
TEST_F(GpuTiles, OfLineFiltersReadNothingForItemsThatSkipTheLoop) {
  for (const auto& size : {std::array{1, 1}, {40, 0}, {1950, 17}, {30, 270}}) {
    const int count = size[0], taps = size[1];
    SCOPED_TRACE(testing::PrintToString(size));
    const std::vector<float> signal = varied(count + taps), weights = varied(taps + 1);
    expect_same_as_host(varied(count + 50), [&](const lm::queue& queue, std::span<float> out) {
      lm::parallel_for(queue, out.size(), [&](int i) {
        if (i < 20 || i >= count + 20 || i % 100 > 70) return;
        float sum = out[i];
        for (int k = 0; k < taps; ++k) sum += weights[k] * signal[i - 20 + k];
        out[i] = sum;
      });
    });
  }
}

TEST_F(GpuTiles, OfLineFiltersMayRunBackwardsUnderAGuard) {
  const int height = 2, width = 720;
  const std::vector<float> in = varied(height * width), weights = varied(11);
  expect_same_as_host(varied(in.size()), [&, r = 5](const lm::queue& queue, std::span<float> out) {
    lm::parallel_for(queue, lm::range{height, width}, [&](int y, int x) {
      float sum = 0;
      for (int k = -r; k <= r; ++k)
        if (x - k >= 0 && x - k < width) sum += weights[k + r] * in[y * width + x - k];
      out[y * width + x] = sum;
    });
  });
}

TEST_F(GpuTiles, OfFiltersAgreeAtTheBorders) {
  const int height = 37, width = 66, radius = 1;
  const std::vector<float> in = varied(height * width);
  expect_same_as_host(varied(in.size()), [&, r = radius](const lm::queue& queue, std::span<float> out) {
    lm::parallel_for(queue, lm::range{height, width}, [&](int y, int x) {
      float sum = 0;
      for (int row = y - r; row <= y + r; ++row)
        if (row >= 0 && row < height) sum += in[row * width + x] * in[width + row - y + r];
      if (sum > 900) out[y * width + x] = sum;
    });
  });
}

}  // namespace
