// REQUIRES: cuda
// RUN: %compile -O2 && lambent show %t.o --target=ptx | FileCheck %s
#include <lambent/lambent.hpp>

void orders(int& relaxed, std::atomic<int>& sequential, std::atomic<int>& flag, std::vector<int>& out) {
  // CHECK: atomic_order.cpp:[[@LINE+5]]
  // CHECK-NOT: fence
  // CHECK: atom.global.add
  // CHECK-NOT: fence
  // CHECK: which combines shared updates
  lambent::parallel_for(9, [&](int i) { lambent::atomic_ref<int>(relaxed) += i; });

  // CHECK: atomic_order.cpp:[[@LINE+4]]
  // CHECK: fence.sc.gpu
  // CHECK: atom.global.add
  // CHECK: fence.acq_rel.gpu
  lambent::parallel_for(9, [&](int i) { sequential += i; });

  // CHECK: atomic_order.cpp:[[@LINE+3]]
  // CHECK: ld.{{volatile|relaxed}}
  // CHECK: fence.acq_rel.gpu
  lambent::parallel_for(9, [&](int i) { out[i] = flag.load(std::memory_order_acquire); });
}
