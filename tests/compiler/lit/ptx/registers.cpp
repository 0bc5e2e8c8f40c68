// A private array that short loops index lives in registers, at every optimisation level of the host.
// REQUIRES: cuda
// DEFINE: %{check} = lambent show %t.o --target=ptx | FileCheck %s --implicit-check-not=.local
// RUN: %compile -O0 && %{check}
// RUN: %compile -O1 && %{check}
// RUN: %compile -Os && %{check}
// CHECK: .entry
#include <lambent/lambent.hpp>

void smooth(std::vector<float>& out, const std::vector<float>& in, int rounds) {
  lambent::parallel_for(out.size(), [&](int i) {
    float window[8];
    for (int k = 0; k < 8; ++k) window[k] = in[i + k];
    for (int round = 0; round < rounds; ++round)
      for (int k = 1; k < 8; ++k) window[k] += window[k - 1];
    out[i] = window[7];
  });
}

// The ABI passes a flag and a pair of ints in two pieces, which straddle the one that it passes the pair in.
void add_runs(lambent::buffer<int> keys, lambent::buffer<int> values) {
  lambent::inclusive_scan_by_key(keys, values, values);
}
