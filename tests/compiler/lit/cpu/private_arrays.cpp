// Private arrays are interleaved, so that one index in all lanes is one access.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}table
// CHECK-NOT: {{gather|scatter}}
// CHECK: fmul <16 x float>
// CHECK-NOT: {{gather|scatter}}
void table(Out out, In in, int count, int chosen) {
  lm::parallel_for(out.size(), [=](int i) {
    float powers[64] = {in[i]};
    for (int k = 1; k < count; ++k) powers[k] = powers[k - 1] * powers[k / 2];
    out[i] = powers[chosen];
  });
}
