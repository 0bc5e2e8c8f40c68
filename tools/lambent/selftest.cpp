// `lambent selftest`
#include "commands.hpp"

#include <lambent/buffer.hpp>
#include <lambent/detail/backend_notes.hpp>
#include <lambent/error.hpp>
#include <lambent/parallel_for.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace lambent::tool {
namespace {

double median_seconds(const auto& work) {
  std::array<double, 5> seconds{};
  for (double& each : seconds) {
    const auto start = std::chrono::steady_clock::now();
    work();
    each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

// Larger than the device's caches, where it has the room.
int element_count(const device_info& info) {
  const std::size_t bytes = std::size_t{info.is_gpu ? 256U : 64U} << 20;
  return static_cast<int>(std::min({bytes, info.global_memory_bytes / 8, info.max_allocation_bytes}) / sizeof(int));
}

void test(const device& device) {
  const queue queue(device);
  const int count = element_count(device.info());
  const buffer<int> a(count), b(count), sum(count);
  parallel_for(queue, count, [=](int i) { a[i] = i, b[i] = i % 7; });
  const auto add = [&](int items) { parallel_for(queue, items, [=](int i) { sum[i] = a[i] + b[i]; }); };
  add(count);
  for (int i = 0; const int got : sum.read()) {
    if (got != i + i % 7) throw error(fmt::format("element {} of a sum is {}, not {}", i, got, i + i % 7));
    ++i;
  }

  const double pass = median_seconds([&] {
    add(count);
    queue.wait();
  });
  constexpr int launches = 200;
  const double burst = median_seconds([&] {
    for (int launch = 0; launch < launches; ++launch) add(1);
    queue.wait();
  });
  fmt::print("{:<9} passed  {:8.1f} GB/s {:8.2f} us a launch  {}\n", device.id(),
             3.0 * count * sizeof(int) / pass / 1e9, burst / launches * 1e6, device.info().name);
}

}  // namespace

bool test_devices(const std::vector<std::string>& ids) {
  std::vector<device> chosen = ids.empty() ? devices() : std::vector<device>();
  for (const std::string& id : ids) chosen.push_back(device::find(id, std::source_location()));
  bool all_passed = true;
  for (const device& device : chosen) {
    try {
      test(device);
    } catch (const error& failure) {
      fmt::print("{:<9} FAILED  {}\n", device.id(), failure.what());
      all_passed = false;
    }
    std::fflush(stdout);
  }
  if (!ids.empty()) return all_passed;
  for (const detail::backend_note& note : detail::backend_notes())
    fmt::print("{:<9} skipped: {}; {}\n", note.backend, note.reason, note.fix);
  return all_passed;
}

}  // namespace lambent::tool
