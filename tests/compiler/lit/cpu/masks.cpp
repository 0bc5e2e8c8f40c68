// A loop that items leave at different times runs under a mask, with several vectors interleaved.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}halve
// CHECK-COUNT-4: phi <16 x i1>
// CHECK-COUNT-4: fmul <16 x float>
void halve(Out out, In in) {
  lm::parallel_for(out.size(), [=](int i) {
    float x = in[i];
    while (x > 1) x *= 0.5F;
    out[i] = x;
  });
}
