// Runs the algorithms on LAMBENT_DEVICE beside that device's best-known library. Compares results, then times.
// Usage: versus_libraries [LOG2_ELEMENTS [PART_OF_A_NAME]]
#include "jobs.hpp"

#include <lambent/device.hpp>
#include <lambent/queue.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string_view>

namespace benchmarks {
namespace {

int parse_log2(const std::string& text) {
  int log2 = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, log2).ptr == end && log2 >= 10 && log2 <= 28) return log2;
  throw std::invalid_argument("usage: versus_libraries [LOG2_ELEMENTS [PART_OF_A_NAME]], with a number from 10 to 28");
}

Inputs random_inputs(std::size_t count) {
  Inputs inputs{std::vector<std::uint32_t>(count), std::vector<float>(count), std::vector<float>(count)};
  std::mt19937_64 random;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = random();
    inputs.words[i] = std::uint32_t(bits);
    inputs.a[i] = float(int(bits >> 32 & 255) % 17 - 8);
    inputs.b[i] = float(int(bits >> 40 & 255) % 17 - 8);
  }
  return inputs;
}

std::pair<const char*, Jobs> peer_for(const lambent::queue& queue, const Inputs& inputs) {
  switch (queue.device().backend()) {
#ifdef LAMBENT_HAS_CUB
    case lambent::backend::cuda: return {"CUB, Thrust and cuBLAS", cub_jobs(inputs)};
#endif
    case lambent::backend::opencl: return {"Boost.Compute", boost_compute_jobs(inputs, queue.native())};
    case lambent::backend::cpu: return {"std::execution::par_unseq", standard_jobs(inputs)};
    default: throw std::runtime_error("there is no peer for " + queue.device().id());
  }
}

double seconds_of(const Job& job) {
  job.reset();
  const auto start = std::chrono::steady_clock::now();
  job.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

// The two take turns, so that a drifting clock rate favours neither.
void compare(const std::string& name, const Job& ours, const Job& theirs) {
  seconds_of(ours);
  seconds_of(theirs);
  const double got = ours.result(), wanted = theirs.result();
  const double tolerance = name == "dot product" ? 1e-4 * std::abs(wanted) : 0;
  if (!(std::abs(got - wanted) <= tolerance)) throw std::runtime_error("the results of " + name + " differ");

  std::vector<double> our_times, their_times;
  for (double spent = 0; our_times.size() < 3 || (our_times.size() < 51 && spent < 0.5);) {
    spent += our_times.emplace_back(seconds_of(ours));
    spent += their_times.emplace_back(seconds_of(theirs));
  }
  std::printf("%-22s %10.3f %10.3f %14.3f\n", name.c_str(), median(our_times) * 1e3, median(their_times) * 1e3,
              median(their_times) / median(our_times));
  std::fflush(stdout);
}

}  // namespace
}  // namespace benchmarks

int main(int count, char** arguments) try {
  using namespace benchmarks;
  const lambent::queue& queue = lambent::default_queue();
  const lambent::device_info& info = queue.device().info();
  const int log2 = count > 1 ? parse_log2(arguments[1]) : info.is_gpu ? 28 : 24;
  const std::string_view wanted = count > 2 ? arguments[2] : "";
  const Inputs inputs = random_inputs(std::size_t{1} << log2);
  const auto [peer, theirs] = peer_for(queue, inputs);
  std::printf("2^%d elements on %s (%s), beside %s\n", log2, queue.device().id().c_str(), info.name.c_str(), peer);
  std::printf("%-22s %10s %10s %14s\n", "work", "Lambent ms", "peer ms", "speed / peer's");
  for (const auto& [name, ours] : lambent_jobs(inputs))
    if (theirs.contains(name) && name.find(wanted) != std::string::npos) compare(name, ours, theirs.at(name));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
