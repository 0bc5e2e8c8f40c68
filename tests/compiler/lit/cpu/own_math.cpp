// The commonest maths functions are inlined.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}decay
// CHECK-NOT: {{expf|logf|llvm.exp|llvm.log}}
// CHECK: @llvm.fma.v16f32
// CHECK-NOT: {{expf|logf|llvm.exp|llvm.log}}
void decay(Out out, In in) {
  lm::parallel_for(out.size(), [=](int i) { out[i] = std::exp(in[i]) + std::log(in[i]); });
}
