// Large inputs are fetched ahead, and large outputs stored past the cache.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}copied
// CHECK-DAG: @llvm.prefetch
// CHECK-DAG: store <16 x float> {{.*}} align 64, {{.*}}!nontemporal
// CHECK-DAG: @llvm.x86.sse.sfence
void copied(Out out, In in) {
  lm::parallel_for(out.size(), [=](int i) { out[i] = 2 * in[i]; });
}

// CHECK: define {{.*}}updated
// CHECK-NOT: {{nontemporal|sfence}}
void updated(Out out) {
  lm::parallel_for(out.size(), [=](int i) { out[i] *= 2; });
}
