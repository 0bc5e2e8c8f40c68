// Kernels through raw pointers, beside the same through spans and buffers. Each run starts and ends in vectors, so it
// includes the copies, and finding the pointers' bounds.
#include "../timing.hpp"
#include "parts.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>
#include <random>

namespace lm = lambent;

namespace {

constexpr int steps = 100;

void print_row(const char* work, int size, const std::function<void()>& ours, const std::function<void()>& peer) {
  const std::vector<double> times = benchmarks::race({{ours, [] {}}, {peer, [] {}}}, 1, 15);
  std::printf("%-26s %9d %10.2f %10.2f %6.2f\n", work, size, times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
}

void smooth(const lm::queue& queue, auto now, auto next, int side) {
  for (int step = 0; step < steps; ++step) {
    lm::parallel_for(queue, lm::range{side - 2, side - 2}, [=](int y, int x) {
      const int at = (y + 1) * side + x + 1;
      next[at] = 0.25F * (now[at - side] + now[at - 1] + now[at + 1] + now[at + side]);
    });
    std::swap(now, next);
  }
  benchmarks::bring_arrays_back();
}

void compare_stencils(const lm::queue& queue, int side) {
  std::vector<float> start(static_cast<std::size_t>(side) * side, 1);
  std::fill_n(start.begin(), side, 100);
  std::vector<float> now = start, next = start, wanted = start, spare = start;
  smooth(queue, now.data(), next.data(), side);
  smooth(queue, std::span(wanted), std::span(spare), side);
  require(now == wanted && now != start, "the stencil");
  print_row(
      "stencil beside spans, side", side, [&] { smooth(queue, now.data(), next.data(), side); },
      [&] { smooth(queue, std::span(now), std::span(next), side); });
}

void multiply(const lm::queue& queue, int rows, const auto& start, const auto& column, const auto& value, auto x,
              auto y) {
  for (int step = 0; step < steps; ++step) {
    lm::parallel_for(queue, rows, [=](int row) {
      double sum = 0;
      for (int k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[column[k]];
      y[row] = sum;
    });
    std::swap(x, y);
  }
}

// Rows of 4 to 28 entries near the diagonal, as a mesh gives. Each adds up to one.
void compare_products(const lm::queue& queue, int rows) {
  std::mt19937 random(1);
  std::vector<int> start{0}, column;
  std::vector<double> value, first;
  for (int row = 0; row < rows; ++row) {
    const int length = 4 + static_cast<int>(random() % 25);
    for (int k = 0; k < length; ++k) column.push_back(static_cast<int>((row + random() % 2000) % rows));
    value.insert(value.end(), length, 1.0 / length);
    start.push_back(static_cast<int>(column.size()));
    first.push_back(row % 100);
  }
  std::vector<double> x = first, y = first, wanted = first;
  const auto pointers = [&] {
    x = first;
    multiply(queue, rows, start.data(), column.data(), value.data(), x.data(), y.data());
    benchmarks::bring_arrays_back();
  };
  const auto buffers = [&] {
    const lm::buffer<double> own(first);
    multiply(queue, rows, lm::buffer(start), lm::buffer(column), lm::buffer(value), own, lm::buffer<double>(rows));
    std::ranges::copy(own.read(), wanted.begin());
  };
  pointers();
  buffers();
  require(x == wanted && x != first, "the sparse products");
  print_row("sparse beside buffers, rows", rows, pointers, buffers);
  // A buffer's memory has huge pages, which a vector's may lack.
  print_row("sparse beside spans, rows", rows, pointers, [&] {
    x = first;
    multiply(queue, rows, std::span(start), std::span(column), std::span(value), std::span(x), std::span(y));
    benchmarks::bring_arrays_back();
  });
}

}  // namespace

void compare_pointers() {
  std::printf("\n100 steps through raw pointers\n%-36s %10s %10s %6s\n", "work", "Lambent ms", "peer ms", "speed");
  const lm::queue queue(lm::default_queue().device());
  compare_stencils(queue, 1024);
  compare_stencils(queue, 4096);
  compare_products(queue, 1 << 17);
  compare_products(queue, 1 << 20);
}
