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
