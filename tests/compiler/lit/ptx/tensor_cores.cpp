// A matmul has code for each kind of card, and the compiler sees which factors only load, however they are spelt.
// REQUIRES: cuda
// RUN: %compile --targets=cuda -Rpass=lambent 2>&1 | FileCheck %s --check-prefix=NOTE
// RUN: lambent show %t.o --target=ptx | FileCheck %s
#include <lambent/lambent.hpp>

#include <span>

namespace lm = lambent;

// CHECK: .target sm_80
// CHECK-DAG: cp.async.cg
// CHECK-DAG: mma.sync.aligned.m16n8k16.row.col.f32.bf16
// CHECK: .target sm_90a
// CHECK-DAG: cp.async.bulk.tensor
// CHECK-DAG: wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16
// CHECK-DAG: cvt.rn.bf16x2.f32
// CHECK-DAG: st.global.v4
void batch(std::span<const lm::bfloat16> all, std::span<lm::bfloat16> c, unsigned first, unsigned n) {
  // NOTE: remark: {{.*}}first factor is copied, if aligned, along its columns, and the second is evaluated along its rows
  lm::matmul(
      n, n, n, [=](unsigned y, unsigned i) { return all[first + i * n + y]; },
      [=](unsigned i, unsigned x) { return i <= x ? all[i * n + x] : lm::bfloat16(0); },
      [=](unsigned y, unsigned x, float sum) { c[y * n + x] = sum; });
}
