// Only an address that has no stride takes a gather.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}reversed
// CHECK-NOT: gather
// CHECK: shufflevector <16 x float> {{.*}} <i32 15, i32 14,
// CHECK-NOT: gather
void reversed(Out out, In in, int n) {
  lm::parallel_for(n, [=](int i) { out[i] = in[n - i]; });
}

// CHECK: define {{.*}}strided
// CHECK: shufflevector {{.*}} <i32 0, i32 2, i32 4,
void strided(Out out, In in) {
  lm::parallel_for(out.size(), [=](int i) { out[i] = std::sqrt(in[2 * i]); });
}

// CHECK: define {{.*}}indirect
// CHECK: @llvm.masked.gather.v16f32
void indirect(Out out, In in, Indices at) {
  lm::parallel_for(out.size(), [=](int i) { out[i] = std::sqrt(in[at[i]]); });
}
