// What it costs, on LAMBENT_DEVICE, to bring back only the bytes that a kernel writes. Each kernel is timed beside one
// that changes every element of the same host array, which comes back in a plain copy. The two kernels' own
// times differ, so the second's stands for both.
#include "timing.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>
#include <numeric>

namespace lm = lambent;

namespace {

constexpr int skipped_status = 77, width = 1024;

bool compare(const char* name, int count, auto update) {
  std::vector<unsigned> cells(count);
  std::iota(cells.begin(), cells.end(), 0);
  std::vector<unsigned> wanted = cells;
  for (int i = 0; i < count; ++i) update(wanted, i);
  const lm::queue queue(lm::default_queue().device());
  const auto partial = [&] {
    lm::parallel_for(queue, count, [&](int i) { update(cells, i); });
    benchmarks::bring_arrays_back();
  };
  const auto dense = [&] {
    lm::parallel_for(queue, count, [&](int i) { cells[i] += 2; });
    benchmarks::bring_arrays_back();
  };
  partial();
  if (cells != wanted) return false;
  const lm::buffer<unsigned> resident(cells);
  const auto partial_kernel = [&] { lm::parallel_for(queue, count, [=](int i) { update(resident, i); }); };
  const auto dense_kernel = [&] { lm::parallel_for(queue, count, [=](int i) { resident[i] += 2; }); };
  const auto wait = [&] { queue.wait(); };
  const std::vector<double> times = benchmarks::race(
      {{partial, wait}, {dense, wait}, {partial_kernel, wait}, {dense_kernel, wait}}, count > 1 << 20 ? 2 : 50);
  const double ours = times[0] - times[2] + times[3];
  std::printf("%-28s %9zu %10.3f %10.3f %6.2f\n", name, count * sizeof(unsigned) >> 10, ours * 1e3, times[1] * 1e3,
              times[1] / ours);
  return true;
}

bool compare_all(int count) {
  return compare("the inside of a grid", count,
                 [](auto& cells, int i) {
                   if (i % width > 0 && i % width < width - 1) cells[i] += 2;
                 }) &&
         compare("every other element", count,
                 [](auto& cells, int i) {
                   if (i % 2 == 0) cells[i] += 2;
                 }) &&
         compare("nearly all, by their values", count,
                 [](auto& cells, int i) {
                   if (cells[i] != 7) cells[i] += 2;
                 }) &&
         compare("a few, by their values", count, [](auto& cells, int i) {
           if (cells[i] % 1000 == 1) cells[i] += 1000;
         });
}

}  // namespace

int main() {
  const lm::device device = lm::default_queue().device();
  if (device.backend() != lm::backend::cuda && device.backend() != lm::backend::opencl) {
    std::puts("write_back: skipped, as the device copies nothing");
    return skipped_status;
  }
  std::printf("On %s (%s)\n%-28s %9s %10s %10s %6s\n", device.id().c_str(), device.info().name.c_str(),
              "the kernel writes", "KiB", "ms", "dense ms", "speed");
  for (const int count : {1 << 10, 1 << 16, 1 << 21, 1 << 26}) {
    if (compare_all(count)) continue;
    std::fputs("write_back: wrong results\n", stderr);
    return 1;
  }
}
