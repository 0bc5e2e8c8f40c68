// Times contenders that each have their own threads.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>
#include <vector>

namespace contest {

using Times = std::vector<double>;

// They take turns, so that a drifting clock rate favours none. The pause lets the threads of the last one stop
// spinning.
inline Times time_in_turns(const std::vector<std::function<void()>>& contenders, int calls, int rounds = 15) {
  constexpr int rounds_if_slow = 3, samples_in_a_turn = 3;
  constexpr double slow = 0.1;
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t who = 0; who < contenders.size(); ++who) {
      if (round >= rounds_if_slow && std::ranges::min(samples[who]) * calls > slow) continue;
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      for (int sample = 0; sample < samples_in_a_turn; ++sample) {
        const auto begin = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; ++call) contenders[who]();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
        samples[who].push_back(elapsed.count() / calls);
        if (elapsed.count() > slow) break;
      }
    }
  Times medians;
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

}  // namespace contest
