// An item's loops become dimensions of the range only where that changes no result. The random loop nests vary the
// kernels; these say which launches do so.
#include <lambent/lambent.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <span>

namespace {

namespace lm = lambent;

const int settings = setenv("LAMBENT_LOG", "launches", 1);

constexpr int rows = 33, columns = 40;

// Sums of these round, so their order shows.
std::vector<float> varied(std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = float(i * 2654435761U % 251) / 7;
  return values;
}

// `launch` gets a queue and an output. `extents` are those that it should run with, or empty for its own.
template <class Output>
void expect_same_as_host(Output got, const std::string& extents, const auto& launch) {
  Output wanted = got;
  testing::internal::CaptureStderr();
  launch(lm::queue(lm::device::find("host")), wanted);
  launch(lm::default_queue(), got);
  const std::string log = testing::internal::GetCapturedStderr();
  if (extents.empty() || lm::default_queue().device().id() == "host")
    EXPECT_THAT(log, testing::Not(testing::HasSubstr("with their loops")));
  else
    EXPECT_THAT(log, testing::HasSubstr("as " + extents + " with their loops"));
  EXPECT_TRUE(got == wanted);
}

TEST(CollapsedLoops, MakeAProductOfRows) {
  const int steps = 5, n = columns;
  const std::vector<float> a = varied(rows * steps), b = varied(steps * n);
  expect_same_as_host(varied(rows * n), "33 x 40", [&](const lm::queue& queue, std::vector<float>& c) {
    lm::parallel_for(queue, rows, [&](int y) {
      for (int x = 0; x < n; ++x) c[y * n + x] *= 0.3F;
      for (int k = 0; k < steps; ++k)
        for (int x = 0; x < n; ++x) c[y * n + x] += a[y * steps + k] * b[k * n + x];
    });
  });
}

TEST(CollapsedLoops, MayBeTwoWithOtherStoresAroundThem) {
  const std::vector<float> a = varied(3 * 20 * columns);
  expect_same_as_host(varied(a.size()), "3 x 18 x 38", [&, n = columns, m = 20](const lm::queue& queue, auto& out) {
    lm::parallel_for(queue, 3, [&](std::size_t z) {
      out[z * m * n] += 1;
      for (int y = 1; y < m - 1; ++y) {
        out[(z * m + y) * n] *= 2;
        for (int x = n - 2; x > 0; --x) out[(z * m + y) * n + x] += a[(z * m + y - 1) * n + x + 1];
      }
    });
  });
}

TEST(CollapsedLoops, MayDifferInLength) {
  const int n = 70, pivot = 2;
  expect_same_as_host(varied(n * n), "70 x 69", [&](const lm::queue& queue, std::vector<float>& out) {
    lm::parallel_for(queue, n, [&](int y) {
      for (int x = y + 1; x < n; ++x) out[y * n + x] += float(x);
    });
  });
  expect_same_as_host(varied(n * n), "70 x 67", [&](const lm::queue& queue, std::vector<float>& out) {
    lm::parallel_for(queue, n, [&](int y) {
      if (y <= pivot) return;
      for (int x = pivot + 1; x < n; ++x) out[y * n + x] -= out[y * n + pivot] * out[pivot * n + x];
    });
  });
}

TEST(CollapsedLoops, KeepTheirSharedUpdates) {
  const std::vector<float> a = varied(rows * columns);
  expect_same_as_host(std::vector<int>(38), "33 x 40", [&, n = columns](const lm::queue& queue, auto& counts) {
    int sum = 0, top = 0;
    lm::parallel_for(queue, rows, [&](int y) {
      for (int x = 0; x < n; ++x) {
        const int value = int(a[y * n + x]);
        ++counts[value];
        sum += value;
        top = std::max(top, value + x);
      }
    });
    counts[36] = sum;
    counts[37] = top;
  });
}

TEST(CollapsedLoops, DoNotLetAnItemSeeItsOwnLaterUpdates) {
  std::vector<int> places(rows);
  for (int y = 0; y < rows; ++y) places[y] = y * 7 % rows;
  expect_same_as_host(std::vector<int>(rows * columns), "", [&, n = columns](const lm::queue& queue, auto& out) {
    std::vector<int> totals(rows, 1);
    lm::parallel_for(queue, rows, [&](int y) {
      int& total = totals[places[y]];
      const int before = total;
      for (int x = 0; x < n; ++x) {
        out[y * n + x] = before;
        total += x;
      }
    });
  });
}

TEST(CollapsedLoops, GoThroughVectorsOfVectors) {
  using Matrix = std::vector<std::vector<float>>;
  const Matrix other(rows, varied(columns + 1));
  const auto shift = [n = columns](const lm::queue& queue, Matrix& to, const Matrix& from) {
    lm::parallel_for(queue, rows, [&](int y) {
      for (int x = 0; x < n; ++x) to[y][x + 1] = from[y][x] + 1;
    });
  };
  expect_same_as_host(other, "33 x 40", [&](const lm::queue& queue, Matrix& out) { shift(queue, out, other); });
  expect_same_as_host(other, "", [&](const lm::queue& queue, Matrix& out) { shift(queue, out, out); });
}

TEST(CollapsedLoops, NeedIterationsThatKeepApartWithTheseValues) {
  const std::vector<float> a = varied(rows * 3 * columns);
  for (const auto& [distance, stride] : {std::pair{0, 1}, {0, 2}, {1, 1}, {1, 2}, {39, 1}, {40, 1}, {5, 0}}) {
    SCOPED_TRACE(testing::Message() << distance << " " << stride);
    const bool are_apart = stride == 2 || (stride == 1 && distance % columns == 0);
    expect_same_as_host(a, are_apart ? "33 x 40" : "", [&, n = columns](const lm::queue& queue, auto& out) {
      lm::parallel_for(queue, rows, [&](int y) {
        for (int x = 0; x < n; ++x) out[y * 3 * n + x * stride + distance] = out[y * 3 * n + x * stride] / 2 + float(x);
      });
    });
  }
}

TEST(CollapsedLoops, NeedArraysThatDoNotOverlap) {
  expect_same_as_host(varied(rows * (columns + 1)), "", [n = columns](const lm::queue& queue, std::vector<float>& all) {
    const std::span from(all), to = from.subspan(1);
    lm::parallel_for(queue, rows, [=](int y) {
      for (int x = 0; x < n; ++x) to[y * (n + 1) + x] = from[y * (n + 1) + x] + 1;
    });
  });
}

// In an item of its own, the last store would seem to change nothing.
TEST(CollapsedLoops, DoNotLoseAStoreThatPutsAValueBack) {
  expect_same_as_host(varied(rows * columns), "", [n = columns](const lm::queue& queue, std::vector<float>& out) {
    lm::parallel_for(queue, rows, [&](int y) {
      const float kept = out[y * n + 3];
      for (int x = 0; x < n; ++x) out[y * n + x] = 0;
      out[y * n + 3] = kept;
    });
  });
}

TEST(CollapsedLoops, AreLeftAloneWhereMostNewItemsWouldBeIdle) {
  const int n = 2000, piece = 50;
  expect_same_as_host(varied(2 * n), "", [&](const lm::queue& queue, std::vector<float>& out) {
    lm::parallel_for(queue, n, [&](int y) {
      if (y < n / 1000)
        for (int x = 0; x < n; ++x) out[y * n + x] += 1;
    });
    lm::parallel_for(queue, n / piece, [&](int y) {
      for (int x = y * piece; x < std::min((y + 1) * piece, n); ++x) out[x] *= 3;
    });
  });
}

TEST(CollapsedLoops, MayBeEmptyOrShort) {
  for (const int n : {-7, 0, 1, 8})
    expect_same_as_host(varied(200 * 10), "", [&](const lm::queue& queue, std::vector<float>& out) {
      lm::parallel_for(queue, 200, [&](int y) {
        out[y * 10 + 9] = 5;
        for (int x = 0; x < n; ++x) out[y * 10 + x] += 1;
      });
    });
}

TEST(CollapsedLoops, RunInARecordedStep) {
  expect_same_as_host(varied(rows * columns), "33 x 40", [n = columns](const lm::queue& queue, auto& out) {
    const lm::buffer<float> cells(out);
    lm::record(queue, [&] {
      lm::parallel_for(queue, rows, [=](int y) {
        for (int x = 0; x < n; ++x) cells[y * n + x] = cells[y * n + x] / 3 + float(x);
      });
    }).run(3);
    out = cells.to_vector();
  });
}

}  // namespace
