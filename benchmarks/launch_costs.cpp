// What surrounds a kernel, beside hand-written CUDA: the copies of host arrays, a launch, and a recorded step.
// Lambent runs on LAMBENT_DEVICE. Results are checked before they are timed.
#include "nvcc_peer.hpp"
#include "timing.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace benchmarks {
namespace {

namespace lm = lambent;

template <class T>
using Buffer = lm::buffer<T>;

constexpr int skipped = 77;
constexpr int small_count = 1024;

void require(bool holds, const char* work) {
  if (!holds) throw std::runtime_error(std::string("wrong results from ") + work);
}

void compare(const std::string& name, int units, const std::function<void()>& ours,
             const std::function<void()>& theirs) {
  const std::vector<double> seconds = race({{ours, [] {}}, {theirs, [] {}}}, /*batch=*/1);
  std::printf("%-44s %12.3f %12.3f %8.3f\n", name.c_str(), seconds[0] / units * 1e6, seconds[1] / units * 1e6,
              seconds[0] / seconds[1]);
}

// Whole numbers, so that sums of them are exact.
std::vector<float> scrambled(int count, unsigned seed) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>((seed = seed * 1664525 + 1013904223) >> 28);
  return values;
}

struct PeerArray {
  explicit PeerArray(const std::vector<float>& contents) : memory(nvcc::allocate(contents.size() * sizeof(float))) {
    upload(contents);
  }

  float* data() const { return static_cast<float*>(memory.get()); }
  void upload(const std::vector<float>& from) const { nvcc::copy(data(), from.data(), from.size() * sizeof(float)); }
  void download(std::vector<float>& to) const { nvcc::copy(to.data(), data(), to.size() * sizeof(float)); }

  std::shared_ptr<void> memory;
};

// The peer's device memory is allocated beforehand.
void add_vectors(int mebibytes) {
  const int count = mebibytes * (1 << 20) / static_cast<int>(sizeof(float));
  const std::vector<float> a = scrambled(count, 1), b = scrambled(count, 2);
  std::vector<float> c(count, -1), peer_result(count, -2);
  const PeerArray peer_a(a), peer_b(b), peer_c(c);
  const lm::queue gpu(lm::default_queue().device());
  const auto ours = [&] {
    lm::parallel_for(gpu, count, [&](int i) { c[i] = a[i] + b[i]; });
    benchmarks::bring_arrays_back();
  };
  const auto theirs = [&] {
    peer_a.upload(a);
    peer_b.upload(b);
    nvcc::launch(Add<nvcc::Pointer>{peer_c.data(), peer_a.data(), peer_b.data()}, 256, count);
    peer_c.download(peer_result);
  };
  ours();
  theirs();
  require(c == peer_result, "c = a + b");
  compare("c = a + b, std::vectors of " + std::to_string(mebibytes) + " MiB", 1, ours, theirs);
}

void host_arrays() {
  for (const int mebibytes : {1, 2, 4, 16, 64, 1024}) add_vectors(mebibytes);
}

// On each side, a kernel that adds one array to another.
struct Accumulation {
  std::vector<float> steps = scrambled(small_count, 3), sums = std::vector<float>(small_count);
  Buffer<float> our_steps{steps}, our_sums{sums};
  PeerArray peer_steps{steps}, peer_sums{sums};
  Add<Buffer> ours{our_sums, our_sums, our_steps};
  Add<nvcc::Pointer> theirs{peer_sums.data(), peer_sums.data(), peer_steps.data()};

  void check_and_compare(const std::string& name, int units, const auto& run_ours, const auto& run_theirs) {
    nvcc::wait();
    run_ours();
    run_theirs();
    peer_sums.download(sums);
    require(our_sums.to_vector() == sums && sums != std::vector<float>(small_count), name.c_str());
    compare(name, units, run_ours, run_theirs);
  }
};

void launches() {
  constexpr int times = 20'000;
  Accumulation work;
  const nvcc::Repeater peer = nvcc::driver_launches(work.theirs, small_count);
  const auto ours = [&] {
    for (int time = 0; time < times; ++time) lm::parallel_for(small_count, work.ours);
    lm::default_queue().wait();
  };
  work.check_and_compare("launch on buffers, back to back", times, ours, [&] { peer(times); });
}

void replays() {
  constexpr int passes = 2048, nodes_unrolled = 64;
  for (const int kernels : {1, 8}) {
    Accumulation work;
    const lm::graph step = lm::record([&] {
      for (int kernel = 0; kernel < kernels; ++kernel) lm::parallel_for(small_count, work.ours);
    });
    const nvcc::Repeater plain = nvcc::graph_launches(std::vector(kernels, work.theirs), small_count);
    const nvcc::Repeater unrolled = nvcc::graph_launches(std::vector(nodes_unrolled, work.theirs), small_count);
    const auto all_at_once = [&] { step.run(passes).wait(); };
    const auto one_by_one = [&] {
      for (int pass = 0; pass < passes; ++pass) step.run();
      lm::default_queue().wait();
    };
    const std::string name = "step of " + std::to_string(kernels) + ", ";
    work.check_and_compare(name + "run(n)", passes, all_at_once, [&] { plain(passes); });
    work.check_and_compare(name + "run(n), peer unrolled to 64", passes, all_at_once,
                           [&] { unrolled(passes * kernels / nodes_unrolled); });
    work.check_and_compare(name + "n calls of run()", passes, one_by_one, [&] { plain(passes); });
  }
}

}  // namespace
}  // namespace benchmarks

int main(int count, char** arguments) try {
  using namespace benchmarks;
  const std::string part = count > 1 ? arguments[1] : "";
  if (count > 2 || (count == 2 && part != "copies" && part != "launches")) {
    throw std::runtime_error("usage: launch_costs [copies | launches]");
  }
  if (!nvcc::is_available() || !lambent::default_queue().device().info().is_gpu) {
    std::puts("skipped: needs an NVIDIA GPU");
    return skipped;
  }
  std::printf("%-44s %12s %12s %8s\n", ("medians on " + lambent::default_queue().device().id()).c_str(), "Lambent, us",
              "CUDA, us", "ratio");
  if (part != "launches") host_arrays();
  if (part != "copies") launches(), replays();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
