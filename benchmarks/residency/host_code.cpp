// What the checks cost host code while nothing is on a device.
#include "../timing.hpp"
#include "host_jobs.hpp"
#include "parts.hpp"

#include <cmath>
#include <cstdio>

void compare_host_code() {
  std::printf("\nHost code that launches nothing, beside plain Clang\n%-36s %10s %10s %6s\n", "work", "Lambent ms",
              "peer ms", "speed");
  double logs = 0;
  int count = 0;
  for (const HostJob *ours = checked_jobs(), *theirs = plain_jobs(); ours->name != nullptr; ++ours, ++theirs, ++count) {
    require(ours->run() == theirs->run(), ours->name);
    const std::vector<double> times = benchmarks::race({{ours->run, [] {}}, {theirs->run, [] {}}}, 1, 31);
    std::printf("%-36s %10.2f %10.2f %6.2f\n", ours->name, times[0] * 1e3, times[1] * 1e3, times[1] / times[0]);
    logs += std::log(times[1] / times[0]);
  }
  std::printf("The geometric mean of the speeds is %.3f\n", std::exp(logs / count));
}
