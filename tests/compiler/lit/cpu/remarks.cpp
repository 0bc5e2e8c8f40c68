// The compiler and `lambent show` say how each kernel was vectorised, or which line prevented it.
// RUN: %compile -Rpass=lambent 2>&1 | FileCheck %s
// RUN: lambent show %t.o | FileCheck %s
#include "kernel.hpp"

void roots(Out out, In in) {
  // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}is vectorised across items: 1 x 8 lanes for avx2, 1 x 16 lanes for avx512
  lm::parallel_for(out.size(), [=](int i) { out[i] = std::sqrt(in[i]); });
}

void locked(Out out, std::span<int> lock) {
  // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}is not vectorised across items
  lm::parallel_for(out.size(), [=](int i) {
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}one item may be waiting for another
    while (lm::atomic_ref(lock[0]).exchange(1, std::memory_order_acquire) != 0) continue;
    out[i % 2] += 1;
    lm::atomic_ref(lock[0]).store(0, std::memory_order_release);
  });
}
