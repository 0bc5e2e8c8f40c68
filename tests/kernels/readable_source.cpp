// FileCheck compares the OpenCL source of these kernels with the comments.
#include <lambent/lambent.hpp>

#include <cmath>
#include <vector>

// CHECK: // The kernel at {{.*}}readable_source.cpp:[[@LINE+7]]
// CHECK-NEXT: #pragma OPENCL FP_CONTRACT OFF
// CHECK-NOT: {{double|fp64}}
// CHECK: run_item(global const float* x, global float* y, float scale, int i) {
// CHECK-NEXT: y[i] = sqrt(x[i]) / scale + 0.1f;
// CHECK-NEXT: }
void map(const std::vector<float>& x, std::vector<float>& y, float scale) {
  lambent::parallel_for(x.size(), [&](int i) { y[i] = std::sqrt(x[i]) / scale + 0.1f; });
}

// CHECK: if (length > 0) {
// CHECK: do {
// CHECK-NEXT: sum += cells[{{.*}}];
// CHECK-NEXT: ++k;
// CHECK-NEXT: } while (k {{!=|<}} length);
// CHECK-NOT: goto
// CHECK: totals[row] = sum;
void add_rows(const std::vector<float>& cells, std::vector<float>& totals, int length) {
  lambent::parallel_for(totals.size(), [&](int row) {
    float sum = 0;
    for (int k = 0; k < length; ++k) sum += cells[row * length + k];
    totals[row] = sum;
  });
}

// Some drivers lose track of what a pointer reaches if it is made from an integer.
// CHECK-DAG: local {{u?}}int* [[IN_TILE:[a-z_0-9]+]] = {{.*}} ? {{.*}}
// CHECK-DAG: global {{u?}}int* [[IN_CELLS:[a-z_0-9]+]] = {{.*}} ? {{.*}}
// CHECK-DAG: *[[IN_TILE]] = 7;
// CHECK-DAG: *[[IN_CELLS]] = 7;
void mark_either(std::vector<int>& cells) {
  lambent::parallel_for(lambent::nd_range{8, 8}, [&](lambent::item<1> it) {
    auto& tile = it.local<int[8]>();
    *(it.local_id() == 3 ? &cells[1] : &tile[it.local_id()]) = 7;
    it.barrier();
    if (it.local_id() == 0) cells[0] = tile[1];
  });
}

// CHECK: if (keys[i] > 3 && global_[i] < 9) global_[i] = -1;
void mark(const std::vector<int>& keys, std::vector<int>& global) {
  lambent::parallel_for(keys.size(), [&](int i) {
    if (keys[i] > 3 && global[i] < 9) global[i] = -1;
  });
}

// PoCL 3 misplaces barriers if any block cannot be reached, so the last case stands for the default.
// CHECK: switch (
// CHECK-NOT: case 3
// CHECK: default: {
// CHECK-NEXT: atomic_or(
void store_by_kind(const std::vector<unsigned>& kinds, std::vector<int>& cells) {
  lambent::parallel_for(kinds.size(), [&](int i) {
    switch (kinds[i] % 4) {
      case 0: cells[i] *= 3; break;
      case 1: ++lambent::atomic_ref<int>(cells[0]); break;
      case 2: cells[i + 1] /= 5; break;
      case 3: lambent::atomic_ref<int>(cells[1]) |= 7; break;
      default: break;
    }
  });
}
