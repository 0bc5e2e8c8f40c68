// Integer division, which no vector unit has, goes through floating point.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}divide
// CHECK-NOT: sdiv <
// CHECK: fdiv <16 x double>
// CHECK-NOT: sdiv <
void divide(std::span<int> out, Indices a, Indices b) {
  lm::parallel_for(out.size(), [=](int i) { out[i] = a[i] / b[i]; });
}
