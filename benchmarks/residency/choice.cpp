// The default queue beside the better of its GPU and `cpu`. Each run starts and ends with its arrays on the host.
#include "../timing.hpp"
#include "parts.hpp"

#include <lambent/lambent.hpp>

#include <cmath>
#include <cstdio>

namespace lm = lambent;

namespace {

using Numbers = std::vector<float>;

struct Job {
  const char* name;
  double cpu_seconds;  // about, for an item
  void (*launch)(const lm::queue& queue, const Numbers& in, Numbers& out);
};

void iterate(const lm::queue& queue, const Numbers& in, Numbers& out, int rounds) {
  lm::parallel_for(queue, in.size(), [&](std::size_t i) {
    float x = in[i];
    for (int round = 0; round < rounds; ++round) x = 0.5F * std::sin(x) + 0.25F;
    out[i] = x;
  });
}

constexpr Job jobs[] = {
    {"y = 2 * x", 1e-10,
     [](const lm::queue& queue, const Numbers& in, Numbers& out) {
       lm::parallel_for(queue, in.size(), [&](std::size_t i) { out[i] = 2 * in[i]; });
     }},
    {"reduce", 1e-10,
     [](const lm::queue& queue, const Numbers& in, Numbers& out) { out[0] = lm::reduce(queue, in, 0.0F); }},
    {"4 sines", 3e-10, [](const lm::queue& queue, const Numbers& in, Numbers& out) { iterate(queue, in, out, 4); }},
    {"200 sines", 1e-8, [](const lm::queue& queue, const Numbers& in, Numbers& out) { iterate(queue, in, out, 200); }},
};

}  // namespace

void compare_choices(double most_items) {
  const lm::queue queues[] = {lm::default_queue(), lm::queue(lm::default_queue().device()),
                              lm::queue(lm::device::find("cpu"))};
  if (!queues[0].device().info().is_gpu || std::getenv("LAMBENT_DEVICE") != nullptr) {
    std::puts("\nThe choice of a device: skipped, as it needs a GPU, and LAMBENT_DEVICE unset");
    return;
  }
  std::printf("\nThe choice of a device\n%-10s %11s %8s %12s %12s %12s %6s\n", "kernel", "items", "launches",
              "default us", "GPU us", "cpu us", "cost");
  double logs = 0, worst = 0;
  int cases = 0;
  for (const double items : {1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}) {
    if (items > most_items) break;
    const Numbers in(static_cast<std::size_t>(items), 1);
    Numbers out(in.size());
    for (const Job& job : jobs) {
      for (const int launches : {1, 10, 300}) {
        const double seconds = items * launches * job.cpu_seconds;
        if (seconds > 0.5) continue;
        std::vector<benchmarks::Contender> contenders;
        float first = 0;
        for (const lm::queue& queue : queues) {
          const auto run = [&] {
            for (int launch = 0; launch < launches; ++launch) job.launch(queue, in, out);
            benchmarks::bring_arrays_back();
          };
          contenders.push_back({run, [] {}});
          out[0] = 0;
          run();
          if (first == 0) first = out[0];
          require(first > 0 && std::abs(out[0] - first) < 1e-4F * first, job.name);
        }
        const std::vector<double> times =
            benchmarks::race(contenders, seconds < 1e-4 && launches < 100 ? 10 : 1, seconds < 0.01 ? 7 : 3);
        const double best = std::min(times[1], times[2]), cost = times[0] / best;
        std::printf("%-10s %11.0f %8d %12.1f %12.1f %12.1f %6.2f\n", job.name, items, launches, times[0] * 1e6,
                    times[1] * 1e6, times[2] * 1e6, cost);
        if (times[0] > best + 2e-6 * launches) worst = std::max(worst, cost);
        logs += std::log(cost);
        ++cases;
      }
    }
  }
  std::printf("Over %d cases, the geometric mean is %.2f. The worst that loses over 2 us a launch is %.2f\n", cases,
              std::exp(logs / cases), worst);
}
