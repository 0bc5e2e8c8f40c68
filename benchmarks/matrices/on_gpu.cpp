// Usage: matmul_on_gpu [PART_OF_NAME...]
// Times lm::matmul and the example's attention on LAMBENT_DEVICE, beside cuBLAS.
#include "../../examples/attention.hpp"
#include "../nvcc_memory.hpp"
#include "../timing.hpp"
#include "cublas_peers.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <span>

namespace {

namespace lm = lambent;
namespace nvcc = benchmarks::nvcc;
using namespace matrices::cublas;

constexpr int skipped = 77;

template <class T>
constexpr Element element_of = std::is_same_v<T, lm::half>       ? Element::halves
                               : std::is_same_v<T, lm::bfloat16> ? Element::bfloat16s
                               : std::is_same_v<T, float>        ? Element::floats
                               : std::is_same_v<T, double>       ? Element::doubles
                                                                 : Element::bytes;

// The same numbers for Lambent and for the peer. They are random, since a card runs faster on zeros.
template <class T, std::size_t N = 1>
struct Operand {
  explicit Operand(std::uint32_t seed, auto... extents)
      : ours(extents...), theirs(nvcc::allocate(ours.size() * sizeof(T))) {
    std::vector<T> values(ours.size());
    for (T& each : values) {
      seed = seed * 1664525 + 1013904223;
      each = T((float(seed >> 8) * 0x1p-23F - 1) * (std::is_integral_v<T> ? 127 : 1));
    }
    std::ranges::copy(values, ours.begin());
    nvcc::copy(theirs.get(), values.data(), values.size() * sizeof(T));
  }

  lm::buffer<T, N> ours;
  std::shared_ptr<void> theirs;
};

class Table {
 public:
  explicit Table(std::span<char*> wanted) : wanted_(wanted) {}

  bool wants(std::string_view name) const {
    return wanted_.empty() ||
           std::ranges::any_of(wanted_, [&](const char* part) { return name.find(part) != name.npos; });
  }

  // Returns the speed.
  template <class T, std::size_t N>
  static double race(std::string_view name, const Shape& shape, double operations, const Operand<T, N>& result,
                     const std::function<void()>& ours, const std::function<void()>& theirs) {
    ours();
    theirs();
    std::vector<T> wanted(result.ours.size());
    nvcc::copy(wanted.data(), result.theirs.get(), wanted.size() * sizeof(T));
    const std::vector<T> got = result.ours.to_vector();
    double error = 0, size = 0;
    for (std::size_t at = 0; at < got.size(); ++at) {
      const double difference = double(got[at]) - double(wanted[at]);
      error += difference * difference;
      size += double(wanted[at]) * double(wanted[at]);
    }
    if (!(std::sqrt(error / size) <= (sizeof(T) == 2 ? 1e-2 : sizeof(T) == 4 ? 1e-5 : 1e-13))) {
      throw std::runtime_error(fmt::format("{} differs from cuBLAS by {} of its norm", name, std::sqrt(error / size)));
    }
    const std::vector<double> times = benchmarks::race(
        {{ours, [] { lm::default_queue().wait(); }}, {theirs, nvcc::wait}}, /*batch=*/20, /*rounds=*/5);
    fmt::print("{:<20}{:>7}{:>7}{:>7}{:9.3f}{:9.0f}{:9.3f}{:7.2f}\n", name, shape.m, shape.n, shape.k, 1e3 * times[0],
               1e-12 * operations / times[0], 1e3 * times[1], times[1] / times[0]);
    std::fflush(stdout);
    return times[1] / times[0];
  }

  template <class T, bool TurnsA = false, bool TurnsB = false>
  std::optional<double> product(std::string_view name, int m, int n, int k) const {
    if (!wants(name)) return std::nullopt;
    using Result = std::conditional_t<std::is_integral_v<T>, int, T>;
    const Shape shape{m, n, k, TurnsA, TurnsB};
    const Operand<T> a(1, m * k), b(2, k * n);
    const Operand<Result> c(3, m * n);
    return race(
        name, shape, 2.0 * m * n * k, c,
        [&] {
          lm::matmul(
              m, n, k, [&](int y, int i) { return a.ours[TurnsA ? i * m + y : y * k + i]; },
              [&](int i, int x) { return b.ours[TurnsB ? x * k + i : i * n + x]; },
              [&](int y, int x, auto sum) { c.ours[y * n + x] = sum; });
        },
        [&] { multiply(element_of<T>, shape, a.theirs.get(), b.theirs.get(), c.theirs.get()); });
  }

  void layer(int m, int n, int k) const {
    if (!wants("layer")) return;
    const Shape shape{m, n, k};
    const Operand<lm::bfloat16, 2> a(1, m, k), b(2, k, n), c(3, m, n), residual(4, m, n);
    const Operand<lm::bfloat16> bias(5, n);
    race(
        "layer", shape, 2.0 * m * n * k, c,
        [&] {
          lm::matmul(m, n, k, a.ours, b.ours, [&](int y, int x, float sum) {
            c.ours(y, x) = std::max(0.F, sum + bias.ours[x]) + residual.ours(y, x);
          });
        },
        [&] {
          multiply(Element::bfloat16s, shape, a.theirs.get(), b.theirs.get(), c.theirs.get());
          finish_layer(shape, c.theirs.get(), bias.theirs.get(), residual.theirs.get());
        });
  }

  void attention(int heads) const {
    if (!wants("attention")) return;
    constexpr int length = sequence_length, features = attention::features;
    const Operand<lm::bfloat16, 3> q(1, heads, length, features), k(2, heads, length, features),
        v(3, heads, length, features), out(4, heads, length, features);
    const std::shared_ptr<void> scores = nvcc::allocate(sizeof(lm::bfloat16) * heads * length * length);
    race(
        "attention", {heads, length, features}, 4.0 * heads * length * length * features, out,
        [&] { attention::attend(lm::default_queue(), q.ours, k.ours, v.ours, out.ours); },
        [&] {
          attend(heads, features, q.theirs.get(), k.theirs.get(), v.theirs.get(), scores.get(), out.theirs.get());
        });
  }

  void twelve_shapes() const {
    using T = lm::bfloat16;
    const std::optional<double> speeds[] = {product<T>("shape, thin", 16, 8192, 8192),
                                            product<T>("shape, thin", 8192, 128, 8192),
                                            product<T, false, true>("shape, thin, B'", 128, 11008, 4096),
                                            product<T>("shape, shallow", 8192, 8192, 128),
                                            product<T, true>("shape, deep, A'", 512, 512, 32768),
                                            product<T>("shape, small", 1000, 1000, 1000),
                                            product<T>("shape, ragged", 3000, 5000, 2008),
                                            product<T>("shape, odd", 4097, 4095, 4099),
                                            product<T, false, true>("shape, odd, B'", 1001, 3003, 777),
                                            product<T, false, true>("shape, B'", 4096, 4096, 4096),
                                            product<T, true>("shape, A'", 4096, 4096, 4096),
                                            product<T, true, true>("shape, A' and B'", 2048, 2048, 2048)};
    double logarithms = 0;
    for (const std::optional<double>& speed : speeds) {
      if (!speed) return;
      logarithms += std::log(*speed);
    }
    fmt::print("{:<68}{:7.2f}\n", "the shapes' geometric mean", std::exp(logarithms / std::size(speeds)));
  }

 private:
  std::span<char*> wanted_;
};

}  // namespace

int main(int argc, char** argv) try {
  setenv("LAMBENT_DEVICE", "cuda", /*replace=*/0);
  if (!nvcc::is_available() || !lm::default_queue().device().info().is_gpu) {
    fmt::print("skipped: needs an NVIDIA GPU\n");
    return skipped;
  }
  fmt::print("{} ({})\n", lm::default_queue().device().info().name, lm::default_queue().device().id());
  fmt::print("{:<20}{:>7}{:>7}{:>7}{:>9}{:>9}{:>9}{:>7}\n", "median ms", "m", "n", "k", "lambent", "TFLOP/s", "cuBLAS",
             "speed");
  const Table table({argv + 1, argv + argc});
  for (const int side : {4096, 8192}) {
    table.product<lm::bfloat16>("bfloat16", side, side, side);
    table.product<lm::half>("half", side, side, side);
  }
  table.twelve_shapes();
  table.layer(4096, 4096, 1024);
  table.layer(8192, 8192, 1024);
  table.product<float>("float", 4096, 4096, 4096);
  table.product<float, false, true>("float, B'", 4096, 4096, 4096);
  table.product<double>("double", 4096, 4096, 4096);
  table.product<std::int8_t, false, true>("int8, B'", 4096, 4096, 4096);
  table.product<std::int8_t>("int8", 4096, 4096, 4096);
  table.attention(32);
} catch (const std::exception& error) {
  fmt::print(stderr, "matmul_on_gpu: {}\n", error.what());
  return 1;
}
