#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <vector>

namespace benchmarks {

// As the end of a program's work on them would.
inline void bring_arrays_back() { std::atomic_thread_fence(std::memory_order_seq_cst); }

struct Contender {
  std::function<void()> start;
  std::function<void()> wait;
  // Around each turn, and not timed.
  std::function<void()> set_up = [] {};
  std::function<void()> clean_up = [] {};
};

// The median seconds of one run of each. They take turns, so that a drifting clock rate favours none, and each turn is
// a batch of runs, so that the cost of waiting does not count.
inline std::vector<double> race(const std::vector<Contender>& contenders, int batch = 10, int rounds = 9) {
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t who = 0; who < contenders.size(); ++who) {
      contenders[who].set_up();
      auto begin = std::chrono::steady_clock::now();
      for (int run = 0; run < batch; ++run) contenders[who].start();
      contenders[who].wait();
      samples[who].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count() / batch);
      contenders[who].clean_up();
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    medians.push_back(times[rounds / 2]);
  }
  return medians;
}

}  // namespace benchmarks
