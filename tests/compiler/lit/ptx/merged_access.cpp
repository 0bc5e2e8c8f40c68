// REQUIRES: cuda
// RUN: %compile -O0 && lambent show %t.o --target=ptx | FileCheck %s
#include <lambent/lambent.hpp>

#include <cstdint>

namespace lm = lambent;

void floats(lm::buffer<float>& c, lm::buffer<float>& a, lm::buffer<float>& b) {
  // CHECK: merged_access.cpp:[[@LINE+3]]
  // CHECK-COUNT-2: ld.global.v4
  // CHECK: st.global.v4
  lm::parallel_for(c.size(), [=](int i) { c[i] = a[i] + b[i]; });
}

void pixels(std::vector<std::uint8_t>& image, int rows, int columns) {
  // CHECK: merged_access.cpp:[[@LINE+3]]
  // CHECK: ld.global.v4
  // CHECK: st.global.v4
  lm::parallel_for(lm::range{rows, columns}, [&](int y, int x) { image[y * columns + x] ^= 255; });
}

// With arrays known to be disjoint, the sum stays in a register and the inputs come through the read-only cache.
void product(std::vector<float>& y, const std::vector<float>& matrix, const std::vector<float>& x, int n) {
  // CHECK: merged_access.cpp:[[@LINE+4]]
  // CHECK-NOT: ld.global.nc
  // CHECK: // ---- PTX, {{.*}}
  // CHECK: ld.global.nc
  lm::parallel_for(n, [&](int row) {
    for (int k = 0; k < n; ++k) y[row] += matrix[k * n + row] * x[k];
  });
}

// In a group, an item's own neighbouring accesses merge.
void quads(lm::buffer<float>& out, lm::buffer<float>& in) {
  // CHECK: merged_access.cpp:[[@LINE+3]]
  // CHECK: ld.global.v4
  // CHECK: st.global.v4
  lm::parallel_for(lm::nd_range{in.size() / 4, 64}, [=](lm::item<1> it) {
    const std::int64_t i = 4 * it.global_id();
    const float x = in[i], y = in[i + 1], z = in[i + 2], w = in[i + 3];
    out[i] = w, out[i + 1] = z, out[i + 2] = y, out[i + 3] = x;
  });
}

// A thread loads for four items before it stores for one, although each access is under a condition.
void interior(lm::buffer<float>& out, lm::buffer<float>& in, int n) {
  // CHECK: merged_access.cpp:[[@LINE+3]]
  // CHECK-COUNT-8: ld.global
  // CHECK: st.global
  lm::parallel_for(n, [=](int i) {
    if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
  });
}
