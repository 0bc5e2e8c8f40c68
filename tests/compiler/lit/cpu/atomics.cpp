// The lanes of an atomic on one address make one operation.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}total
// CHECK: @llvm.vector.reduce.add
// CHECK-NEXT: atomicrmw add
void total(std::span<int> sum, Indices in) {
  lm::parallel_for(in.size(), [=](int i) { lm::atomic_ref(sum[0]) += in[i]; });
}
