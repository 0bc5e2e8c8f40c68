// Runs one kernel through Lambent and through every peer that is installed, compares the results, and times them.
#pragma once

#include <lambent/lambent.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace contest {

namespace lm = lambent;

struct NativePeer {
  std::string name;
  void* module;
};

struct OpenclPeer {
  std::string name;
  lm::queue queue;
  lm::program program;
};

struct Peers {
  std::vector<NativePeer> native;
  std::vector<OpenclPeer> opencl;
};

struct Rules {
  const char* kernel;
  int n;
  std::size_t outputs;
  // Where a rounding decides a branch, as at the edge of a shadow, a few results may differ widely.
  double stray_share = 0;
  int calls = 1;  // in one sample
};

// Seconds for Lambent, then for each native peer, then for each OpenCL peer.
using Times = std::vector<double>;

// They take turns, so that a drifting clock rate favours none. The pause lets the threads of the last one stop
// spinning.
inline Times time_in_turns(const std::vector<std::function<void()>>& contenders, int calls) {
  constexpr int rounds = 15, rounds_if_slow = 3, samples_in_a_turn = 3;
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

template <class T>
void compare(const Rules& rules, const std::string& peer, const std::vector<T>& ours, const std::vector<T>& theirs) {
  const double scale = std::abs(*std::ranges::max_element(theirs, {}, [](T x) { return std::abs(x); }));
  const double tolerance = std::is_integral_v<T> ? 0 : 1e-4 * scale;
  std::size_t strays = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) strays += !(std::abs(ours[i] - theirs[i]) <= tolerance);
  if (scale == 0 || strays > rules.stray_share * ours.size())
    throw std::runtime_error(std::string(rules.kernel) + ": " + std::to_string(strays) + " results differ from " +
                             peer + "'s");
}

template <class Out, class... In>
Times run(const Peers& peers, const Rules& rules, const auto& opencl_range, const auto& lambda,
          const std::vector<In>&... inputs) {
  using Signature = void(Out*, const In*..., int);
  std::vector<Out> out(rules.outputs);
  std::vector<std::function<void()>> contenders{[&] { lambda(out, inputs..., rules.n); }};
  contenders.back()();
  const std::vector<Out> ours = out;

  for (const NativePeer& peer : peers.native) {
    auto* function = reinterpret_cast<Signature*>(dlsym(peer.module, rules.kernel));
    std::ranges::fill(out, Out{});
    contenders.emplace_back([&, function] { function(out.data(), inputs.data()..., rules.n); })();
    compare(rules, peer.name, ours, out);
  }
  // The data stays in the drivers' buffers, so no copy is timed.
  for (const OpenclPeer& peer : peers.opencl) {
    const lm::buffer<Out> result(rules.outputs);
    contenders.emplace_back(
        [&, result, kernel = peer.program.kernel<Signature>(rules.kernel), ... buffers = lm::buffer<In>(inputs)] {
          kernel(peer.queue, opencl_range, result, buffers..., rules.n).wait();
        })();
    compare(rules, peer.name, ours, result.to_vector());
  }
  return time_in_turns(contenders, rules.calls);
}

}  // namespace contest
