// Kernels are vectorised for each instruction set, with vector maths, whatever the host's own flags.
// RUN: lambent-c++ -O0 -S %s -o - | FileCheck %s
// RUN: lambent-c++ -O2 -march=skylake-avx512 -S %s -o - | FileCheck %s
#include <lambent/lambent.hpp>

#include <cmath>

// CHECK: .baseline{{"?}}:
// CHECK-NOT: {{[yz]}}mm
// CHECK: _ZGVbN4vv_powf
// CHECK-NOT: {{[yz]}}mm
// CHECK: .avx2{{"?}}:
// CHECK-NOT: zmm
// CHECK: _ZGVdN8vv_powf
// CHECK-NOT: zmm
// CHECK: .avx512{{"?}}:
// CHECK: _ZGVeN16vv_powf
void tails(std::vector<float>& out, const std::vector<float>& in) {
  lambent::parallel_for(in.size(), [&](int i) { out[i] = std::pow(in[i], out[i]); });
}
