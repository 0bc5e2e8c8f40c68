// The high word of a product takes one multiplication of the even lanes and one of the odd, and no wider vector.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}scale
// CHECK-NOT: mul {{.*}}<16 x i64>
// CHECK: mul <8 x i64>
// CHECK-NOT: mul {{.*}}<16 x i64>
void scale(std::span<int> out, Indices a, int factor) {
  lm::parallel_for(out.size(), [=](int i) { out[i] = int(std::int64_t{a[i]} * factor >> 16) ^ i; });
}
