// Runs the kernels of kernels.hpp through Lambent, on LAMBENT_DEVICE, and through nvcc. Compares results, then times.
#include "nvcc_peer.hpp"
#include "timing.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

namespace benchmarks {
namespace {

namespace lm = lambent;

template <class T>
using Buffer = lm::buffer<T>;

constexpr int gibibyte = 1 << 30;
constexpr int skipped = 77;

// The same contents on both sides, starting `skip` elements past an aligned address.
template <class T>
struct Twin {
  explicit Twin(const std::vector<T>& contents, std::size_t skip = 0)
      : ours(Buffer<T>(contents).subspan(skip)),
        memory(nvcc::allocate(contents.size() * sizeof(T))),
        theirs(static_cast<T*>(memory.get()) + skip) {
    nvcc::copy(memory.get(), contents.data(), contents.size() * sizeof(T));
  }

  // Throws unless all but the fraction `allowed` of the elements agree within `tolerance`, relative to 1 + |value|.
  void compare(double tolerance = 0, double allowed = 0) const {
    std::vector<T> wanted(ours.size());
    nvcc::copy(wanted.data(), theirs, wanted.size() * sizeof(T));
    auto got = ours.read();
    std::size_t different = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i)
      different += !(std::abs(double(got[i]) - double(wanted[i])) <= tolerance * (1 + std::abs(double(wanted[i]))));
    if (double(different) > allowed * double(wanted.size()))
      throw std::runtime_error(std::to_string(different) + " results differ from nvcc's");
  }

  Buffer<T> ours;
  std::shared_ptr<void> memory;
  T* theirs;
};

template <class T>
std::vector<T> random_values(std::size_t count, float low, float high) {
  static std::minstd_rand generator;
  std::vector<T> values(count);
  for (T& value : values) value = T(low + (high - low) * (float(generator() >> 7) * 0x1p-24f));
  return values;
}

class Suite {
 public:
  Suite() {
    std::shared_ptr<void> from = nvcc::allocate(gibibyte), to = nvcc::allocate(gibibyte);
    copy_rate_ = 2.0 * gibibyte / race({{[&] { nvcc::copy(to.get(), from.get(), gibibyte); }, nvcc::wait}})[0];
    lm::device device = lm::default_queue().device();
    std::printf("%s (%s); device-to-device copy %.0f GB/s\n", device.info().name.c_str(), device.id().c_str(),
                copy_rate_ / 1e9);
    std::printf("%-30s %10s %10s %7s %15s %12s\n", "kernel", "Lambent ms", "nvcc ms", "ratio", "Lambent % copy",
                "nvcc % copy");
  }

  // nvcc's time is that of its best block size. `bytes` is 0 for a kernel that memory does not bind.
  void run(const char* name, double bytes, const auto& ours, const auto& theirs, auto check, auto... extents) const {
    std::vector<std::function<void()>> peers;
    for (int block_size : {128, 256, 512}) peers.emplace_back([=] { nvcc::launch(theirs, block_size, extents...); });
    compare(name, bytes, [&] { lm::parallel_for(lm::range{extents...}, ours); }, peers, check);
  }

  void compare(const char* name, double bytes, const std::function<void()>& ours,
               const std::vector<std::function<void()>>& peers, const std::function<void()>& check) const {
    std::vector<Contender> contenders{{ours, [] { lm::default_queue().wait(); }}};
    for (const std::function<void()>& peer : peers) contenders.push_back({peer, nvcc::wait});
    for (const Contender& contender : contenders) {
      contender.start();
      contender.wait();
    }
    check();

    std::vector<double> seconds = race(contenders);
    double peer = *std::min_element(seconds.begin() + 1, seconds.end());
    std::printf("%-30s %10.3f %10.3f %7.3f", name, seconds[0] * 1e3, peer * 1e3, seconds[0] / peer);
    if (bytes > 0)
      std::printf(" %15.1f %12.1f", 100 * bytes / seconds[0] / copy_rate_, 100 * bytes / peer / copy_rate_);
    std::printf("\n");
  }

 private:
  double copy_rate_ = 0;
};

// Each input and the output start at their own number of elements past an aligned address.
void streams(const Suite& suite, const std::string& suffix, int input_skip, int output_skip) {
  constexpr int room = 16;
  static const std::vector<float> numbers = random_values<float>(gibibyte / 4, -100, 100);
  static const std::vector<float> more_numbers(numbers.rbegin(), numbers.rend());
  static const std::vector<std::uint8_t> bytes = random_values<std::uint8_t>(gibibyte, 0, 255.9f);
  bool is_whole = input_skip == 0 && output_skip == 0;
  {
    Twin<float> a(numbers, input_skip), b(more_numbers, input_skip), c(numbers, output_skip);
    int n = int(numbers.size()) - (is_whole ? 0 : room);
    suite.run(("c = a + b" + suffix).c_str(), 12.0 * n, Add<Buffer>{c.ours, a.ours, b.ours},
              Add<nvcc::Pointer>{c.theirs, a.theirs, b.theirs}, [&] { c.compare(); }, n);
    suite.run(("c = 2 * a" + suffix).c_str(), 8.0 * n, Scale<Buffer>{c.ours, a.ours},
              Scale<nvcc::Pointer>{c.theirs, a.theirs}, [&] { c.compare(); }, n);
  }
  Twin<std::uint8_t> in(bytes, input_skip), out(bytes, output_skip);
  int n = int(bytes.size()) - (is_whole ? 0 : room);
  suite.run(("byte inversion" + suffix).c_str(), 2.0 * n, Invert<Buffer>{out.ours, in.ours},
            Invert<nvcc::Pointer>{out.theirs, in.theirs}, [&] { out.compare(); }, n);
}

void aligned_streams(const Suite& suite) { streams(suite, "", 0, 0); }

void unaligned_streams(const Suite& suite) {
  streams(suite, ", all offset by 3", 3, 3);
  streams(suite, ", offset 1 and 2", 1, 2);
}

template <Edge edge>
void stencil(const Suite& suite, const char* name) {
  constexpr int side = 16384, extent = edge == Edge::left_out ? side - 2 : side;
  static const std::vector<float> numbers = random_values<float>(side * side, -100, 100);
  Twin<float> in(numbers), out(numbers);
  suite.run(
      name, 8.0 * side * side, Stencil<Buffer, edge>{out.ours, in.ours, side},
      Stencil<nvcc::Pointer, edge>{out.theirs, in.theirs, side}, [&] { out.compare(); }, extent, extent);
}

void stencils(const Suite& suite) {
  stencil<Edge::left_out>(suite, "stencil, interior only");
  stencil<Edge::tested>(suite, "stencil, edge tested");
  stencil<Edge::clamped>(suite, "stencil, indices clamped");
}

void black_scholes(const Suite& suite) {
  constexpr int n = 1 << 26;
  Twin<float> spot(random_values<float>(n, 5, 30)), strike(random_values<float>(n, 1, 100)),
      years(random_values<float>(n, 0.25f, 10));
  Twin<float> call(std::vector<float>(n, -1)), put(std::vector<float>(n, -1));
  suite.run(
      "Black-Scholes, 2^26", 20.0 * n,
      BlackScholes<Buffer>{call.ours, put.ours, spot.ours, strike.ours, years.ours, 0.02f, 0.3f},
      BlackScholes<nvcc::Pointer>{call.theirs, put.theirs, spot.theirs, strike.theirs, years.theirs, 0.02f, 0.3f},
      [&] { call.compare(1e-4), put.compare(1e-4); }, n);
}

void mandelbrot(const Suite& suite) {
  constexpr int side = 4096, limit = 1000;
  Twin<int> counts(std::vector<int>(side * side, -1));
  // The compilers fuse different multiplications, and points on the set's edge amplify the last bit.
  suite.run(
      "Mandelbrot, 4096^2, 1000 steps", 0, Mandelbrot<Buffer>{counts.ours, side, limit},
      Mandelbrot<nvcc::Pointer>{counts.theirs, side, limit}, [&] { counts.compare(0, 0.01); }, side, side);
}

void n_body(const Suite& suite) {
  constexpr int n = 1 << 17;
  std::vector<float> numbers = random_values<float>(4 * n, 0, 1);
  std::vector<Body> cloud(n);
  for (int i = 0; i < n; ++i)
    cloud[i] = {numbers[4 * i], numbers[4 * i + 1], numbers[4 * i + 2], numbers[4 * i + 3] / n};
  Twin<Body> bodies(cloud);
  Twin<float> pull(std::vector<float>(3 * n, -1));
  suite.run(
      "N-body, 2^17", 0, NBody<Buffer>{pull.ours, bodies.ours, n}, NBody<nvcc::Pointer>{pull.theirs, bodies.theirs, n},
      [&] { pull.compare(1e-4); }, n);
}

void tiled_product(const Suite& suite) {
  constexpr int n = 4096;
  Twin<float> a(random_values<float>(n * n, -1, 1)), b(random_values<float>(n * n, -1, 1)),
      c(std::vector<float>(n * n, -1));
  TiledProduct<Buffer, lm::item<2, 16, 16>> ours{c.ours, a.ours, b.ours, n};
  TiledProduct<nvcc::Pointer, nvcc::Item<2>> theirs{c.theirs, a.theirs, b.theirs, n};
  suite.compare(
      "tiled product, 4096^2", 0, [&] { lm::parallel_for(lm::nd_range{lm::range{n, n}, lm::range{16, 16}}, ours); },
      {[&] { nvcc::launch_groups<2, 16>(theirs, n); }}, [&] { c.compare(1e-4); });
}

void histogram(const Suite& suite) {
  constexpr int items = 1 << 20;
  Twin<std::uint8_t> bytes(random_values<std::uint8_t>(gibibyte, 0, 255.9f));
  Twin<unsigned> totals(std::vector<unsigned>(256, 0));
  Histogram<Buffer, lm::item<1, 256>, lm::atomic_ref<unsigned>> ours{totals.ours, bytes.ours, gibibyte};
  Histogram<nvcc::Pointer, nvcc::Item<1>, nvcc::Atomic> theirs{totals.theirs, bytes.theirs, gibibyte};
  suite.compare(
      "local histogram, 2^30", gibibyte, [&] { lm::parallel_for(lm::nd_range{items, 256}, ours); },
      {[&] { nvcc::launch_groups<1, 256>(theirs, items); }}, [&] { totals.compare(); });
}

}  // namespace
}  // namespace benchmarks

int main(int count, char** arguments) try {
  using namespace benchmarks;
  const std::map<std::string, void (*)(const Suite&)> parts{
      {"black-scholes", black_scholes}, {"mandelbrot", mandelbrot}, {"n-body", n_body},
      {"tiled-product", tiled_product}, {"histogram", histogram},   {"streams", aligned_streams},
      {"unaligned", unaligned_streams}, {"stencil", stencils}};
  std::vector<std::string> wanted(arguments + 1, arguments + count);
  if (!std::ranges::all_of(wanted, [&](const std::string& name) { return parts.contains(name); }))
    throw std::runtime_error(
        "usage: versus_nvcc [black-scholes] [histogram] [mandelbrot] [n-body] [stencil] [streams] [tiled-product] "
        "[unaligned]");
  if (wanted.empty())
    for (const auto& part : parts) wanted.push_back(part.first);
  if (!nvcc::is_available() || !lambent::default_queue().device().info().is_gpu) {
    std::puts("skipped: needs an NVIDIA GPU");
    return skipped;
  }
  Suite suite;
  for (const std::string& name : wanted) parts.at(name)(suite);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
