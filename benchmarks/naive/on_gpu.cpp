// Usage: naive_on_gpu [PART_OF_NAME...]
// Times kernels that are written the plain way on LAMBENT_DEVICE, over vectors that stay there, beside the same source
// under nvcc, and cuBLAS or cuSPARSE.
#include "../nvcc_memory.hpp"
#include "../timing.hpp"
#include "cuda_peers.hpp"
#include "problem.hpp"

#include <lambent/lambent.hpp>

namespace {

using namespace naive;
using benchmarks::Contender;

constexpr int skipped = 77;

// Of the bytes that are read and those that are written.
double measure_copy_rate() {
  constexpr std::size_t bytes = 1 << 28;
  const std::shared_ptr<void> from = benchmarks::nvcc::allocate(bytes), to = benchmarks::nvcc::allocate(bytes);
  return 2 * bytes /
         benchmarks::race({{[&] { benchmarks::nvcc::copy(to.get(), from.get(), bytes); }, benchmarks::nvcc::wait}})[0];
}

template <class T>
void run(const Case& each, int n, Kernel<T> ours, Kernel<T> nvcc, double copy_rate) {
  Problem<T> problem(each, n);
  std::vector<std::shared_ptr<void>> memory;
  const auto on_device = [&]<class U>(std::vector<U>& values) {
    auto* first = static_cast<U*>(memory.emplace_back(benchmarks::nvcc::allocate(values.size() * sizeof(U))).get());
    benchmarks::nvcc::copy(first, values.data(), values.size() * sizeof(U));
    return std::span(first, values.size());
  };
  const Operands<T> own = problem.operands(), theirs{.n = n,
                                                     .a = on_device(problem.a),
                                                     .b = on_device(problem.b),
                                                     .out = on_device(problem.out),
                                                     .starts = on_device(problem.starts),
                                                     .columns = on_device(problem.columns)};

  // To read an element waits for the launches. The peers' calls bring the vectors back, so a turn starts with an
  // upload.
  volatile T probe = 0;
  const auto wait_for_ours = [&] { probe = problem.out[1]; };
  std::vector<Contender> fast{{[&] { ours(own); }, wait_for_ours, [&] { ours(own), wait_for_ours(); }}}, plain;
  const std::function<void()> library = cuda::call_of(each.library, theirs);
  if (library) fast.push_back({library, benchmarks::nvcc::wait});
  for (const int width : {16, 32, 64})
    plain.push_back({[&, width] { cuda::block_width = width, nvcc(theirs); }, benchmarks::nvcc::wait});

  ours(own);
  std::vector<T> wanted(problem.out.size());
  const auto check_against = [&](const char* peer, const Contender& contender) {
    contender.start();
    benchmarks::nvcc::copy(wanted.data(), theirs.out.data(), theirs.out.size_bytes());
    compare(each, peer, problem.out, wanted);
  };
  check_against("nvcc", plain[0]);
  if (library && each.library != Library::as_costly_product) check_against("the library", fast.back());

  const std::vector<double> times = benchmarks::race(fast, /*batch=*/20, /*rounds=*/3);
  const bool is_slow = benchmarks::race({plain[0]}, /*batch=*/1, /*rounds=*/1)[0] > 2e-3;
  const double best_nvcc = std::ranges::min(benchmarks::race(plain, /*batch=*/is_slow ? 1 : 20, /*rounds=*/3));
  const double bytes = double(each.passes) * double(own.out.size_bytes());
  fmt::print("{:<22}{:>9}{:9.3f}{:9.3f}{:7.2f}{:>8}", each.name, n, 1e3 * times[0], 1e3 * best_nvcc,
             best_nvcc / times[0], bytes > 0 ? fmt::format("{:.0f}", 100 * bytes / times[0] / copy_rate) : "");
  if (library) fmt::print("{:9.3f}{:7.2f}", 1e3 * times.back(), times.back() / times[0]);
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  setenv("LAMBENT_DEVICE", "cuda", /*replace=*/0);
  if (!benchmarks::nvcc::is_available() || !lambent::default_queue().device().info().is_gpu) {
    fmt::print("skipped: needs an NVIDIA GPU\n");
    return skipped;
  }
  const lambent::device device = lambent::default_queue().device();
  const double copy_rate = measure_copy_rate();
  fmt::print("{} ({}); device-to-device copy {:.0f} GB/s\n", device.info().name, device.id(), copy_rate / 1e9);
  fmt::print("{:<22}{:>9}{:>9}{:>9}{:>7}{:>8}{:>9}{:>7}\n", "median ms", "n", "lambent", "nvcc", "speed", "% copy",
             "library", "speed");
  for_wanted_cases({argv + 1, argv + argc}, cases_for_nvcc(), [&](const Case& each, auto ours, auto theirs) {
    for (const int n : each.sizes.on_gpu) run(each, n, ours, theirs, copy_rate);
  });
} catch (const std::exception& error) {
  fmt::print(stderr, "naive_on_gpu: {}\n", error.what());
  return 1;
}
