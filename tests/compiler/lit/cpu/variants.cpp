// Kernels are vectorised for each instruction set, with vector maths, whatever the host's own flags.
// RUN: lambent-c++ -O0 -S %s -o - | FileCheck %s
// RUN: lambent-c++ -O2 -march=skylake-avx512 -S %s -o - | FileCheck %s
#include <lambent/lambent.hpp>

#include <cmath>

// CHECK: .baseline{{"?}}:
// CHECK-NOT: {{[yz]}}mm
// CHECK: _ZGVbN4v_erfcf
// CHECK-NOT: {{[yz]}}mm
// CHECK: .avx2{{"?}}:
// CHECK-NOT: zmm
// CHECK: _ZGVdN8v_erfcf
// CHECK-NOT: zmm
// CHECK: .avx512{{"?}}:
// CHECK: _ZGVeN16v_erfcf
void tails(std::vector<float>& out, const std::vector<float>& in) {
  lambent::parallel_for(in.size(), [&](int i) { out[i] = std::erfc(in[i]); });
}

// Whichever glibc is installed.
#undef __GLIBC_MINOR__
#define __GLIBC_MINOR__ 35
