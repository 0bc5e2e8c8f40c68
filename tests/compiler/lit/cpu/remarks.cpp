// The compiler and `lambent show` say how each kernel was vectorised, or which line prevented it.
// RUN: %compile -Rpass=lambent 2>&1 | FileCheck %s
// RUN: lambent show %t.o | FileCheck %s
#include "kernel.hpp"

void roots(Out out, In in) {
  // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}is vectorised across items: 2 x 8 lanes for avx2, 1 x 16 lanes for avx512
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

// Few lanes would still be at work in the innermost loop.
void walks(Out out, Indices next, In weights) {
  // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}is not vectorised across items
  lm::parallel_for(out.size(), [=](int i) {
    float sum = 0;
    for (int a = next[i]; a > 0; a = next[a])
      for (int b = next[a + 1]; b > 0; b = next[b])
        for (int c = next[b + 1]; c > 0; c = next[c]) {
          const float w = weights[c];
          sum = ((((sum * w + 1) * w + 2) * w + 3) * w + 4) * w + sum * sum;
          sum = ((((sum * w + 5) * w + 6) * w + 7) * w + 8) * w + sum * sum;
        }
    out[i] = sum;
  });
}

void recurrences(Out out, int n) {
  lm::parallel_for(out.size() / n, [=](int row) {
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}pieces of the rows are transposed
    for (int i = 1; i < n; ++i) out[row * n + i] = 1 / (4 + out[row * n + i - 1]);
  });
}

void blocks(Out out, In in, int slices) {
  // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}}within each item, over its block of sums, for baseline, avx2, avx512
  lm::parallel_for(lm::nd_range{out.size() / 64, 64}, [=](lm::item<1> it) {
    auto& factors = it.local<float[8][64]>();
    const int id = it.local_id();
    float sums[8][8] = {};
    for (int slice = 0; slice < slices; ++slice) {
      for (int k = 0; k < 8; ++k) factors[k][id] = in[(slice * 8 + k) * 64 + id];
      it.barrier();
      for (auto& row : factors)
        for (int y = 0; y < 8; ++y)
          for (int x = 0; x < 8; ++x) sums[y][x] += row[id / 8 * 8 + y] * row[id % 8 * 8 + x];
      it.barrier();
    }
    for (int i = 0; i < 64; ++i) out[it.global_id() * 64 + i] = sums[i / 8][i % 8];
  });
}
