// Shares peer.ispc's kernels among OpenMP's threads.
#include <algorithm>

namespace {

// Whole tiles and whole vectors.
constexpr int granule = 32, most_parts = 128;

void in_parts(int n, auto run) {
  const int part = std::max(granule, n / most_parts / granule * granule);
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < n; first += part) run(first, std::min(first + part, n));
}

}  // namespace

#define LIST(...) __VA_ARGS__
#define PEER(name, parameters, arguments)                                                 \
  extern "C" void name##_part(LIST parameters, int n, int first, int end);                \
  extern "C" void name(LIST parameters, int n) {                                          \
    in_parts(n, [&](int first, int end) { name##_part(LIST arguments, n, first, end); }); \
  }

PEER(mandelbrot, (int* out), (out))
PEER(black_scholes, (float* out, const float* a, const float* b, const float* c), (out, a, b, c))
PEER(n_body, (float* out, const float* a), (out, a))
PEER(tiled_product, (float* out, const float* a, const float* b), (out, a, b))
PEER(stencil, (float* out, const float* a), (out, a))
PEER(convolution, (float* out, const float* a, const float* b), (out, a, b))
PEER(sparse_product, (float* out, const int* a, const int* b, const float* c, const float* d), (out, a, b, c, d))
PEER(ray_tracer, (float* out, const float* a), (out, a))
PEER(mior, (int* out, const int* a, const int* b, const int* c), (out, a, b, c))
PEER(triad, (float* out, const float* a, const float* b), (out, a, b))
