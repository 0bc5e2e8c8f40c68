// Clear of the borders, a clamp or a remainder leaves a plain load.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}wrapped
// CHECK-COUNT-8: = load <16 x float>
// CHECK-NOT: {{gather|masked.load|fdiv}}
void wrapped(Out out, In in, int n) {
  lm::parallel_for(n, [=](int i) { out[i] = in[std::max(i - 1, 0)] + in[(i + 1) % n]; });
}
