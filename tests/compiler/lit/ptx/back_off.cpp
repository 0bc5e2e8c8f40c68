// REQUIRES: cuda
// RUN: %compile -O2 && lambent show %t.o | FileCheck %s
#include <lambent/lambent.hpp>

void retries(double& sum, std::vector<int>& slots) {
  // CHECK: back_off.cpp:[[@LINE+3]]
  // CHECK: bra pause
  // CHECK: atomic_pause
  lambent::parallel_for(9, [&](int i) {
    const lambent::atomic_ref place(sum);
    for (double old = place; !place.compare_exchange_weak(old, old * old + i);) {
    }
  });

  // Each try is at another place.
  // CHECK: back_off.cpp:[[@LINE+3]]
  // CHECK-NOT: bra pause
  // CHECK-NOT: atomic_pause
  lambent::parallel_for(9, [&](int i) {
    for (int slot = i, empty = 0; !lambent::atomic_ref(slots[slot]).compare_exchange_strong(empty, 1); ++slot)
      empty = 0;
  });
}
