// The smallest program: a lambda that captures two vectors and a number, and calls an ordinary function.
// Usage: scripts/run examples/closure.cpp
#include <lambent/lambent.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace lm = lambent;

int square(int x) { return x * x; }

int main() try {
  std::vector<int> in(1000), out(in.size());
  std::iota(in.begin(), in.end(), 0);
  int offset = 7;

  // The compiler sees that `in` is only read and `out` only written, and copies each one way.
  lm::parallel_for(in.size(), [&](std::size_t i) { out[i] = square(in[i]) + offset; });

  for (std::size_t i = 0; i < in.size(); ++i) {
    if (out[i] == square(in[i]) + offset) continue;
    std::fprintf(stderr, "error: element %zu is %d\n", i, out[i]);
    return 1;
  }
  std::printf("%d, %d, %d ... %d, on %s\n", out[0], out[1], out[2], out.back(),
              lm::default_queue().device().id().c_str());
} catch (const lm::error& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
