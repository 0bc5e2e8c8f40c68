// What all items share stays scalar, and so do branches and loops on it.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}shared
// CHECK-NOT: gather
// CHECK: load float
// CHECK: call {{.*}}<16 x float> @llvm.fmuladd
// CHECK-NOT: gather
void shared(Out out, In weights, int count) {
  lm::parallel_for(out.size(), [=](int i) {
    float sum = 0;
    for (int k = 0; k < count; ++k) sum += weights[k] * i;
    out[i] = sum;
  });
}
