// Which rewrite a kernel gets follows from its strides, however they are spelt.
// RUN: %compile -Rpass=lambent 2>&1 | FileCheck %s --implicit-check-not='far apart'
#include "kernel.hpp"

void product(Out c, In a, In b, int n) {
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) {
    if (x > y) return;
    // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}runs in tiles, {{.*}} 6 x 16 items for avx2, 12 x 16 items for avx512
    for (int k = 0; k < n; ++k) c[y * n + x] += a[k * n + y] * b[x * n + k];
  });
}

void flat_distances(Out c, In a, unsigned n, unsigned length) {
  // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}the index is taken as two
  lm::parallel_for(n * n, [=](unsigned i) {
    float most = 0;
    // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}runs in tiles
    for (unsigned k = 0; k < length; ++k) most = std::max(most, a[i / n * length + k] - a[i % n * length + k]);
    c[i] = most;
  });
}

void flat_product(Out c, In a, In b, std::size_t n) {
  lm::parallel_for(n * n, [=](std::size_t i) {
    // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}runs in tiles
    for (std::size_t k = 0; k < n; ++k) c[i] += a[i / n * n + k] * b[k * n + i % n];
  });
}

void search(Out c, In a, In b, int n) {
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) {
    int k = 0;
    // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}no tiles, since this loop's length is not known when it starts
    while (a[y * n + k] < b[k * n + x]) ++k;
    c[y * n + x] = k;
  });
}

void transpose(Out out, In in, int n) {
  // CHECK: tiles.cpp:[[@LINE+2]]:{{.*}}the vectors lie along dimension 0
  // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}a tile of it is transposed first
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) { out[x * n + y] = in[y * n + x]; });
}

void rows(Out out, In in, unsigned n) {
  lm::parallel_for(n, [=](unsigned i) {
    float sum = 0;
    // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}pieces of the rows are transposed
    for (unsigned k = 0; k < n; ++k) out[i * n + k] = sum += in[i * n + k];
  });
}

void columns(Out out, In in, int n) {
  lm::parallel_for(n, [=](int i) {
    // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}this loop goes down columns
    for (int k = 0; k < n; ++k) out[i] += in[k * n + i];
  });
}

void wraps(Out out, In in, Indices shifts, int n) {
  // CHECK: tiles.cpp:[[@LINE+1]]:{{.*}}is vectorised across items
  lm::parallel_for(n, [=](int i) {
    float sum = 0;
    for (const int shift : shifts) {
      int x = i + shift;
      if (x < 0) x += n;
      sum += in[x];
    }
    out[i] = sum;
  });
}
