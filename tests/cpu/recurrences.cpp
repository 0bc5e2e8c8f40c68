// A step that reads what the one before has stored gets it in a variable, unless something may come between.
#include "cpu_test.hpp"

#include <span>
#include <vector>

namespace {

// `step` gets two arrays, which are the same in half of the runs, and a place in a row.
void expect_same_as_host(auto step) {
  constexpr int rows = 19;
  for (const int length : {1, 2, 45, -1, -45}) {
    const auto run = [&, n = std::abs(length)](const lm::queue& queue) {
      std::vector<float> cells(2 * rows * (n + 2));
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = float(i * 2654435761U % 251) / 7;
      const std::span a = std::span(cells).first(cells.size() / 2),
                      b = length < 0 ? a : std::span(cells).last(a.size());
      lm::parallel_for(queue, rows, [=](int row) {
        cpu_only();
        for (int i = 1; i < n; ++i) step(a, b, row * (n + 2) + 1 + i);
      });
      return cells;
    };
    EXPECT_EQ(run(lm::default_queue()), run(lm::queue(lm::device::find("host")))) << length;
  }
}

TEST(Recurrences, RunAlongARow) {
  expect_same_as_host([](auto a, auto b, int i) { a[i] = a[i - 1] / 2 + b[i]; });
  expect_same_as_host([](auto a, auto b, int i) {
    const float pivot = 1 / (4 + a[i - 1]);
    a[i] = pivot;
    b[i] = (b[i] + b[i - 1]) * pivot;
  });
}

TEST(Recurrences, SeeOtherStoresAndMissingOnes) {
  expect_same_as_host([](auto a, auto b, int i) {
    a[i] = a[i - 1] / 2 + a[i - 2];
    b[i] /= 3;
  });
  expect_same_as_host([](auto a, auto b, int i) {
    if (const float before = a[i - 1]; before > b[i]) a[i] = before - 1;
  });
}

}  // namespace
