// Which rewrite a kernel gets on a GPU follows from its strides, however they are spelt.
// RUN: %compile --targets=opencl -Rpass=lambent 2>&1 | FileCheck %s --implicit-check-not='remark:'
#include "../cpu/kernel.hpp"

void product(Out c, In a, In b, unsigned n) {
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}on a GPU, the index is taken as two
  lm::parallel_for(n * n, [=](unsigned i) {
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}runs in tiles of 64 x 128, with blocks in registers of 8 x 8
    for (unsigned k = 0; k < n; ++k) c[i] += a[i / n * n + k] * b[k * n + i % n];
  });
}

void padded_product(Out c, In a, In b, int n) {
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}runs in tiles of 64 x 128
    for (int k = 0; k < n; ++k) sum += (y + k < n ? a[y + k] : 0) * b[k * n + x];
    c[y * n + x] = sum;
  });
}

void line_filters(Out out, In in, In weights, int n, int r) {
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}values slide from item to item
    for (int k = -r; k <= r; ++k) sum += in[y * n + std::clamp(x - k, 0, n - 1)] * weights[k + r];
    out[y * n + x] = sum;
  });
  lm::parallel_for(n, [=](std::size_t i) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}values slide from item to item
    for (const float each : in.subspan(i, unsigned(r))) sum += each;
    out[i] = sum;
  });
  lm::parallel_for(n, [=](int i) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}values slide from item to item
    for (int j = std::max(i - r, 0); j <= std::min(i + r, n - 1); ++j) sum += in[j];
    out[i] = sum;
  });
  lm::parallel_for(n, [=](std::size_t i) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}values slide from item to item
    for (std::size_t k = 0; k < weights.size(); ++k) sum += k <= i ? weights[k] * in[i - k] : 0;
    out[i] = sum;
  });
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}so a thread runs 8 of them together
  lm::parallel_for(n, [=](int i) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}no sliding window, since neighbours do not share all
    for (int k = 0; k < r; ++k) sum += in[2 * i + k];
    out[i] = sum;
  });
}

void transpose(Out out, In in, int n) {
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}is transposed in local memory first
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) { out[x * n + y] = in[y * n + x]; });
}

void by_columns(Out out, In in, int n) {
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}the threads lie along dimension 0
  lm::parallel_for(lm::range{n, n}, [=](int x, int y) { out[y * n + x] = in[y * n + x]; });
}

void running_sums(Out out, In in, unsigned n) {
  lm::parallel_for(n, [=](unsigned i) {
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}runs along memory, so all of a group's threads make its loads and stores
    for (unsigned k = 0; k < n; ++k) out[i * n + k] = sum += in[i * n + k];
  });
}

void search(Out out, In in, int n) {
  lm::parallel_for(n, [=](int i) {
    int k = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}by itself here, since the length of one of the item's loops is not known
    while (in[i * n + k] < 1) ++k;
    out[i] = k;
  });
}

void sparse(Out out, In values, std::span<const int> starts) {
  lm::parallel_for(out.size(), [=](int i) {
    const int first = starts[i], length = starts[i + 1] - first;
    float sum = 0;
    // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}where each item's run of memory ends at the next one's start
    for (int k = 0; k < length; ++k) sum += values[first + k];
    out[i] = sum;
  });
}

void structs(Out out) {
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}each item has 20 bytes of this array
  lm::parallel_for(out.size() / 5, [=](std::size_t i) { out[5 * i] = out[5 * i + 1] * out[5 * i + 4]; });
}

void stencil(Out out, In in, int n) {
  const auto at = [=](int z, int y, int x) { return in[(z * n + std::clamp(y, 0, n - 1)) * n + x]; };
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}neighbours along dimension 1 share work
  lm::parallel_for(lm::range{n, n, n}, [=](int z, int y, int x) {
    out[(z * n + y) * n + x] = at(z, y - 2, x) + at(z, y - 1, x) + at(z, y, x) + at(z, y + 1, x) + at(z, y + 2, x);
  });
}

void plane_filter(Out out, In in, int n, int r) {
  // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}without loops at the usual sizes
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) {
    float sum = 0;
    for (int row = y - r; row <= y + r; ++row)
      for (int column = x - r; column <= x + r; ++column)
        // CHECK: rewrites.cpp:[[@LINE+1]]:{{.*}}no blocks of items in registers
        if (row >= 0 && row < n && column >= 0 && column < n) sum += in[row * n + column];
    out[y * n + x] = sum;
  });
}
