// Times the fused attention of attention.hpp, and checks some of its rows against the formula.
// Usage: scripts/run examples/attention.cpp [LENGTH]
#include "attention.hpp"

#include "example.hpp"

#include <random>
#include <vector>

namespace lm = lambent;
using attention::features;

int main(int argc, char** argv) try {
  const int heads = 8, length = example::size_argument(argc, argv, "the length of the sequence", 1024, 1 << 16);
  const attention::Tensor q(heads, length, features), k(heads, length, features), v(heads, length, features),
      out(heads, length, features);
  std::minstd_rand random;
  for (const attention::Tensor& tensor : {q, k, v}) {
    for (lm::bfloat16& each : tensor) each = std::uniform_real_distribution(-2.F, 2.F)(random);
  }

  const lm::queue queue(lm::device::best(), lm::profiling);
  attention::attend(queue, q, k, v, out);  // also starts the device
  const double seconds = attention::attend(queue, q, k, v, out).elapsed().count();

  for (int sample = 0; sample < 20; ++sample) {
    const int head = sample % heads, query = sample * (length - 1) / 19;
    std::vector<double> sums(features);
    double total = 0;
    for (int key = 0; key < length; ++key) {
      double score = 0;
      for (int f = 0; f < features; ++f) score += q(head, query, f) * double(k(head, key, f));
      const double weight = std::exp(score / std::sqrt(features));
      total += weight;
      for (int f = 0; f < features; ++f) sums[f] += weight * v(head, key, f);
    }
    for (int f = 0; f < features; ++f) {
      example::check(std::abs(out(head, query, f) - sums[f] / total) < 0.01, "the attention is wrong");
    }
  }
  std::printf("%d heads of length %d on %s: %.3f ms, %.1f GFLOP/s\n", heads, length, queue.device().id().c_str(),
              seconds * 1e3, 4e-9 * heads * length * length * features / seconds);
} catch (const std::exception& error) {
  return example::report(error);
}
