// What --check costs on LAMBENT_DEVICE. Compares the results with the unchecked ones, then the times.
#include "../timing.hpp"
#include "launches.hpp"

#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>

namespace benchmarks {
namespace {

namespace lm = lambent;

Inputs make_inputs(int side, int bodies) {
  const std::size_t n = std::size_t(side) * side;
  const Inputs in{side, lm::buffer<float>(n), lm::buffer<float>(n), lm::buffer<std::uint8_t>(4 * n),
                  lm::buffer<Body>(bodies)};
  std::minstd_rand generator;
  const auto number = [&] { return 1 + float(generator() % 1024) / 256; };
  for (float& each : in.a.write()) each = number();
  for (float& each : in.b.write()) each = number();
  for (std::uint8_t& each : in.bytes.write()) each = std::uint8_t(generator());
  for (Body& each : in.bodies.write()) each = {number(), number(), number(), number() / float(bodies)};
  return in;
}

Outputs make_outputs(const Inputs& in) {
  const std::size_t n = in.a.size();
  return {lm::buffer<float>(n), lm::buffer<float>(n / 4), lm::buffer<std::uint8_t>(4 * n), lm::buffer<int>(n / 16),
          lm::buffer<unsigned>(256)};
}

// The two may fuse different multiplications.
template <class T>
bool agree(const lm::buffer<T>& first, const lm::buffer<T>& second) {
  return std::ranges::equal(first.read(), second.read(), [](double a, double b) {
    return std::abs(a - b) <= (std::is_integral_v<T> ? 0 : 1e-4 * (1 + std::abs(b)));
  });
}

void compare_and_time() {
  const lm::device device = lm::default_queue().device();
  const bool is_gpu = device.info().is_gpu;
  const Inputs in = make_inputs(is_gpu ? 16384 : 4096, is_gpu ? 1 << 17 : 1 << 13);
  const Outputs ours = make_outputs(in), reference = make_outputs(in);
  const std::vector<Launch> checked = checked_launches(in, ours), unchecked = unchecked_launches(in, reference);

  for (std::size_t k = 0; k < checked.size(); ++k) {
    checked[k].start();
    unchecked[k].start();
    if (!agree(ours.numbers, reference.numbers) || !agree(ours.more_numbers, reference.more_numbers) ||
        !agree(ours.bytes, reference.bytes) || !agree(ours.counts, reference.counts) ||
        !agree(ours.totals, reference.totals))
      throw std::runtime_error(checked[k].name + " gives other results with checks");
  }
  std::printf("%s (%s)\n%-26s %12s %12s %7s\n", device.info().name.c_str(), device.id().c_str(), "kernel", "checked ms",
              "unchecked ms", "ratio");
  const auto wait = [] { lm::default_queue().wait(); };
  for (std::size_t k = 0; k < checked.size(); ++k) {
    const std::vector<double> seconds = race({{checked[k].start, wait}, {unchecked[k].start, wait}}, is_gpu ? 5 : 1);
    std::printf("%-26s %12.3f %12.3f %7.2f\n", checked[k].name.c_str(), seconds[0] * 1e3, seconds[1] * 1e3,
                seconds[0] / seconds[1]);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace benchmarks

int main() try {
  setenv("LAMBENT_CHECK", "bounds", /*overwrite=*/0);
  benchmarks::compare_and_time();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
