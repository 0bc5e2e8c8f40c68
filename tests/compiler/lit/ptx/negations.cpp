// ptxas would lose the negation where it joins the two maxima.
// REQUIRES: cuda
// RUN: %compile -O2 && lambent show %t.o --target=ptx | FileCheck %s
#include "../cpu/kernel.hpp"

void extremes(std::span<int> out, Indices a, Indices b, int limit) {
  // CHECK: negations.cpp:[[@LINE+3]]
  // CHECK: neg.s32 [[NEGATED:%r[0-9]+]],
  // CHECK-NEXT: prmt.b32 [[NEGATED]], [[NEGATED]], 0, 0x3210;
  lm::parallel_for(out.size(), [=](int i) { out[i] = std::max({-limit, a[i], b[i]}); });

  // CHECK: negations.cpp:[[@LINE+2]]
  // CHECK-NOT: prmt
  lm::parallel_for(out.size(), [=](int i) { out[i] = std::max({limit, a[i], b[i]}); });
}
