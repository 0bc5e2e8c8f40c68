// Kernels call only the vector maths that the program's glibc has, or it would not link.
// RUN: lambent-c++ --targets=cpu-avx2 -DMINOR=35 -S %s -o - | FileCheck %s --check-prefix=NEW
// RUN: lambent-c++ --targets=cpu-avx2 -DMINOR=28 -S %s -o - | FileCheck %s --implicit-check-not=v_erfcf
#include <lambent/lambent.hpp>

#include <cmath>

// NEW: _ZGVdN8v_erfcf
// CHECK: _ZGVdN8vv_powf
void tails(std::vector<float>& out, const std::vector<float>& in) {
  lambent::parallel_for(in.size(), [&](int i) { out[i] = std::erfc(in[i]) + std::pow(in[i], out[i]); });
}

#undef __GLIBC_MINOR__
#if MINOR == 35
#define __GLIBC_MINOR__ 35
#else
#define __GLIBC_MINOR__ 28
#endif
