// Runs one kernel through Lambent and through every peer that is installed, compares the results, and times them.
#pragma once

#include "turns.hpp"

#include <lambent/lambent.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>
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

// Seconds for Lambent, then for each native peer, then for each OpenCL peer.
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
