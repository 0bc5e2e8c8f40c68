// Whether a copy on one queue overlaps a kernel on another: prints the time of each alone, and of both together.
#include <lambent/lambent.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

namespace lm = lambent;

namespace {

constexpr int skipped_status = 77;
constexpr int elements = 64 << 20;
constexpr int busy_items = 1 << 20, busy_steps = 200'000;

struct Times {
  double call;  // until the host is free again
  double done;
};

// The best milliseconds of a few rounds, the first of which builds kernels and pins memory.
Times measure(auto&& prepare, auto&& start, auto&& wait) {
  using Clock = std::chrono::steady_clock;
  Times best{1e9, 1e9};
  for (int round = 0; round < 5; ++round) {
    prepare();
    const Clock::time_point begin = Clock::now();
    const auto so_far = [&] { return std::chrono::duration<double, std::milli>(Clock::now() - begin).count(); };
    start();
    best.call = std::min(best.call, so_far());
    wait();
    best.done = std::min(best.done, so_far());
  }
  return best;
}

unsigned scrambled(unsigned value) {
  for (int step = 0; step < busy_steps; ++step) value = (value ^ value >> 15) * 2654435761U + 1;
  return value;
}

bool report(const lm::device& device) {
  const lm::queue computing(device), copying(device);
  const lm::buffer<unsigned> results(busy_items);
  std::vector<int> numbers(elements);
  std::iota(numbers.begin(), numbers.end(), 0);
  const lm::buffer<int> data(numbers);
  lm::future<std::vector<int>> snapshot;

  const auto compute = [&] { lm::parallel_for(computing, busy_items, [=](int i) { results[i] = scrambled(i); }); };
  const auto wait = [&] { computing.wait(), copying.wait(); };
  const double kernel = measure([] {}, compute, wait).done;
  const auto compare = [&](const char* name, auto&& prepare, auto&& copy) {
    const Times alone = measure(prepare, copy, wait);
    const double both = measure(prepare, [&] { copy(), compute(); }, wait).done;
    std::printf("%-9s %-16s kernel %7.2f ms, copy %7.2f ms (call %6.2f ms), both %7.2f ms, %3.0f%% overlapped\n",
                device.id().c_str(), name, kernel, alone.done, alone.call, both,
                100 * (kernel + alone.done - both) / std::min(kernel, alone.done));
  };

  compare("prefetch", [&] { data.write(); }, [&] { data.prefetch(copying); });
  lm::parallel_for(copying, elements, [=](int i) { data[i] += 1; }).wait();
  compare("to_vector_async", [&] { snapshot = {}; }, [&] { snapshot = data.to_vector_async(copying); });

  std::iota(numbers.begin(), numbers.end(), 1);
  return snapshot.get() == numbers && results.read().back() == scrambled(busy_items - 1);
}

}  // namespace

int main() {
  int status = skipped_status;
  for (const lm::device& device : lm::devices()) {
    if (!device.info().is_gpu) continue;
    if (!report(device)) {
      std::fprintf(stderr, "overlap: wrong results on %s\n", device.id().c_str());
      return 1;
    }
    status = 0;
  }
  if (status == skipped_status) std::puts("overlap: skipped, as there is no GPU");
  return status;
}
