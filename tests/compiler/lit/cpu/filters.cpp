// Clear of the borders, a filter's loop has plain loads, however it keeps inside its array.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK-LABEL: define {{.*}}clipped
// CHECK-COUNT-4: = load <16 x float>
void clipped(Out out, In in, int n, int r) {
  lm::parallel_for(n, [=](int i) {
    float sum = 0;
    for (int j = std::max(i - r, 0); j <= std::min(i + r, n - 1); ++j) sum += in[j];
    out[i] = sum;
  });
}

// CHECK-LABEL: define {{.*}}guarded
// CHECK-COUNT-4: = load <16 x float>
void guarded(Out out, In in, int n, int r) {
  lm::parallel_for(n, [=](int i) {
    float sum = 0;
    for (int j = i - r; j <= i + r; ++j)
      if (j >= 0 && j < n) sum += in[j];
    out[i] = sum;
  });
}
