// Usage: versus_cpu_peers [KERNEL...]
// Times ten kernels on the device `cpu` beside OpenMP, ISPC and the OpenCL drivers for the processor.
#include "contest.hpp"
#include "items.hpp"
#include "lambdas.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <random>

namespace {

using namespace contest;

Peers find_peers() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path() / "cpu_peers";
  Peers peers;
  for (const char* name : {"g++", "clang", "ispc"})
    if (void* module = dlopen((folder / name).concat(".so").c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND))
      peers.native.push_back({name, module});
    else
      fmt::print("skipped {}: {}\n", name, dlerror());
  for (const lm::device& device : lm::devices())
    if (device.backend() == lm::backend::opencl && !device.info().is_gpu) {
      const std::string& version = device.info().version;
      const char* name = version.find("PoCL") != std::string::npos ? "pocl" : "opencl";
      fmt::print("{} is {}, {}\n", name, device.info().vendor, device.info().driver_version);
      peers.opencl.push_back({name, lm::queue(device), lm::program::opencl_file(device, folder / "peer.cl")});
    }
  return peers;
}

std::mt19937 generator(1);

std::vector<float> random_floats(std::size_t count, float least, float most) {
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(least, most)(generator); });
  return values;
}

// Rows of 4 to 28 entries, within 2,000 columns of the diagonal.
Times sparse_product(const Peers& peers) {
  constexpr int n = 1 << 19;
  std::vector<int> starts{0}, columns;
  for (int row = 0; row < n; ++row) {
    for (int left = 4 + generator() % 25; left > 0; --left)
      columns.push_back(std::clamp(row + int(generator() % 4001) - 2000, 0, n - 1));
    std::sort(columns.begin() + starts.back(), columns.end());
    starts.push_back(columns.size());
  }
  return run<float>(peers, {"sparse_product", n, n}, n, lambdas::sparse_product, starts, columns,
                    random_floats(columns.size(), -1, 1), random_floats(n, -1, 1));
}

Times ray_tracer(const Peers& peers) {
  constexpr int n = 1024;
  std::vector<float> spheres = random_floats(4 * items::sphere_count, -5, 5);
  for (int s = 0; s < items::sphere_count; ++s) {
    spheres[4 * s + 2] += 14;
    spheres[4 * s + 3] = 1 + spheres[4 * s + 3] / 10;
  }
  return run<float>(peers, {"ray_tracer", n, n * n, 0.05}, lm::range{n, n}, lambdas::ray_tracer, spheres);
}

Times mior(const Peers& peers) {
  using namespace items::soil;
  constexpr int n = 256;
  constexpr float width = 200, radius = 25;
  std::vector<int> link_counts(n * group), links(n * most_links * group), feeders(n * deposits);
  for (int world = 0; world < n; ++world) {
    const std::vector<float> x = random_floats(colonies + deposits, 0, width), y = random_floats(x.size(), 0, width);
    for (int i = 0; i < colonies; ++i)
      for (int j = 0; j < deposits; ++j) {
        int& count = link_counts[world * group + i];
        if (count == most_links || std::hypot(x[i] - x[colonies + j], y[i] - y[colonies + j]) > radius) continue;
        links[(world * most_links + count++) * group + i] = j;
        ++feeders[world * deposits + j];
      }
  }
  return run<int>(peers, {"mior", n, n * group}, lm::nd_range{n * group, group}, lambdas::mior, link_counts, links,
                  feeders);
}

Times triad(const Peers& peers, int n, int calls) {
  return run<float>(peers, {"triad", n, std::size_t(n), 0, calls}, n, lambdas::triad, random_floats(n, -1, 1),
                    random_floats(n, -1, 1));
}

const std::pair<const char*, Times (*)(const Peers&)> kernels[] = {
    {"mandelbrot",
     [](const Peers& peers) {
       constexpr int n = 2048;
       return run<int>(peers, {"mandelbrot", n, n * n, 0.005}, lm::range{n, n}, lambdas::mandelbrot);
     }},
    {"black_scholes",
     [](const Peers& peers) {
       constexpr int n = 1 << 24;
       return run<float>(peers, {"black_scholes", n, n}, n, lambdas::black_scholes, random_floats(n, 5, 30),
                         random_floats(n, 1, 100), random_floats(n, 0.25, 10));
     }},
    {"n_body",
     [](const Peers& peers) {
       constexpr int n = 16384;
       return run<float>(peers, {"n_body", n, 3 * n}, n, lambdas::n_body, random_floats(4 * n, 0, 10));
     }},
    {"tiled_product",
     [](const Peers& peers) {
       constexpr int n = 1024;
       return run<float>(peers, {"tiled_product", n, n * n},
                         lm::nd_range{lm::range{n, n}, lm::range{items::tile, items::tile}}, lambdas::tiled_product,
                         random_floats(n * n, -1, 1), random_floats(n * n, -1, 1));
     }},
    {"stencil",
     [](const Peers& peers) {
       constexpr int n = 4096;
       return run<float>(peers, {"stencil", n, n * n}, lm::range{n, n}, lambdas::stencil, random_floats(n * n, -1, 1));
     }},
    {"convolution",
     [](const Peers& peers) {
       constexpr int n = 2048;
       return run<float>(peers, {"convolution", n, n * n}, lm::range{n, n}, lambdas::convolution,
                         random_floats(n * n, 0, 1), random_floats(items::window * items::window, -1, 1));
     }},
    {"sparse_product", sparse_product},
    {"ray_tracer", ray_tracer},
    {"mior", mior},
    {"triad", [](const Peers& peers) { return triad(peers, 1 << 25, 1); }},
};

// Returns Lambent's speed over the fastest peer's.
double print_row(const char* name, const Times& times, double unit) {
  fmt::print("{:<18}", name);
  for (double time : times) fmt::print("{:9.2f}", time / unit);
  const double ratio = *std::min_element(times.begin() + 1, times.end()) / times[0];
  fmt::print("{:9.2f}\n", ratio);
  std::fflush(stdout);
  return ratio;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  auto is_wanted = [&](const char* name) { return wanted.empty() || std::ranges::count(wanted, name) != 0; };
  setenv("KMP_BLOCKTIME", "10", /*replace=*/0);  // Clang's threads would spin on through the next contender's turn
  const lm::device_info& info = lm::device::find("cpu").info();
  fmt::print("{}, {} threads, {}\n", info.name, info.compute_units, info.language_version);
  const Peers peers = find_peers();
  if (peers.native.empty() && peers.opencl.empty()) return 77;

  fmt::print("{:<18}{:>9}", "median ms", "lambent");
  for (const NativePeer& peer : peers.native) fmt::print("{:>9}", peer.name);
  for (const OpenclPeer& peer : peers.opencl) fmt::print("{:>9}", peer.name);
  fmt::print("  speed over the fastest\n");
  double product = 1;
  int count = 0;
  for (auto [name, contest] : kernels)
    if (is_wanted(name)) {
      product *= print_row(name, contest(peers), 1e-3);
      ++count;
    }
  if (count > 1) fmt::print("geometric mean {:.2f}\n", std::pow(product, 1.0 / count));
  if (is_wanted("launch")) print_row("1,000 items, us", triad(peers, 1000, 500), 1e-6);
} catch (const std::exception& error) {
  fmt::print(stderr, "versus_cpu_peers: {}\n", error.what());
  return 1;
}
