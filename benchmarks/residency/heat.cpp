// A time loop over vectors beside the same over buffers. Both start and end with their cells in vectors.
#include "../timing.hpp"
#include "parts.hpp"

#include <lambent/lambent.hpp>

#include <cmath>
#include <cstdio>

namespace lm = lambent;

namespace {

constexpr int steps = 1000;

float probe(const std::vector<float>& cells, int at) { return cells[at]; }
float probe(const lm::buffer<float>& cells, int at) { return cells.read()[at]; }

template <class Cells>
float simulate(Cells& now, Cells& next, int side, std::FILE* log) {
  float probed = 0;
  for (int step = 1; step <= steps; ++step) {
    lm::parallel_for(lm::range{side - 2, side - 2}, [&](int y, int x) {
      const int at = (y + 1) * side + x + 1;
      next[at] = 0.25F * (now[at - side] + now[at - 1] + now[at + 1] + now[at + side]);
    });
    std::swap(now, next);
    probed += probe(now, 3 * side + side / 2);
    if (step % 100 != 0) continue;
    float residual = 0;
    lm::parallel_for(side * side, [&](int i) { residual = std::max(residual, std::abs(now[i] - next[i])); });
    std::fprintf(log, "step %d: residual %g, probe %g\n", step, residual, probed);
  }
  return probed;
}

void compare(int side) {
  std::vector<float> start(static_cast<std::size_t>(side) * side);
  std::fill_n(start.begin(), side, 100);
  std::vector<float> now, next, from_buffer = start;
  std::FILE* log = std::tmpfile();
  float on_vectors = 0, on_buffers = 0;
  // The vectors are filled within the time, as the buffers are.
  const auto vectors = [&] {
    now = start;
    next = start;
    on_vectors = simulate(now, next, side, log);
    benchmarks::bring_arrays_back();
  };
  const auto buffers = [&] {
    lm::buffer<float> first(start), second(start);
    on_buffers = simulate(first, second, side, log);
    benchmarks::bring_arrays_back();
    std::ranges::copy(first.read(), from_buffer.begin());
  };
  vectors();
  buffers();
  require(now == from_buffer && on_vectors == on_buffers && on_vectors > 0, "the heat steps");
  const std::vector<double> times = benchmarks::race({{vectors, [] {}}, {buffers, [] {}}}, 1);
  std::printf("%4d x %-29d %10.2f %10.2f %6.2f\n", side, side, times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
  std::fclose(log);
}

}  // namespace

void compare_heat() {
  std::printf("\n1,000 heat steps over vectors, beside buffers\n%-36s %10s %10s %6s\n", "cells", "Lambent ms",
              "peer ms", "speed");
  compare(1024);
  if (lm::default_queue().device().info().is_gpu) compare(4096);
}
