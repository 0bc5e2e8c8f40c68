// Between barriers, rows of one vector run four at a time, while the next tile is fetched.
// RUN: %cpu_code | FileCheck %s
#include "kernel.hpp"

// CHECK: define {{.*}}tiles
// CHECK-NOT: {{gather|scatter}}
// CHECK: @llvm.prefetch
// CHECK: fmuladd.v16f32({{.*}}, <16 x float> [[SHARED:%[^,]*]], <16 x float>
// CHECK-NEXT: fmuladd.v16f32({{.*}}, <16 x float> [[SHARED]], <16 x float>
// CHECK-NOT: {{gather|scatter}}
void tiles(Out out, In in, int n) {
  lm::parallel_for(lm::nd_range{lm::range{n, n}, lm::range{16, 16}}, [=](lm::item<2, 16, 16> it) {
    auto& tile = it.local<float[16][16]>();
    const int y = it.local_id(0), x = it.local_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
      tile[y][x] = in[(first + y) * n + it.global_id(1)];
      it.barrier();
      for (int k = 0; k < 16; ++k) sum += tile[y][k] * tile[k][x];
      it.barrier();
    }
    out[it.global_id(0) * n + it.global_id(1)] = sum;
  });
}
