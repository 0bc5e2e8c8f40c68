// RUN: env LAMBENT_DUMP_IR=1 %compile -O2 --targets=cpu-baseline 2>&1 | FileCheck %s
#include <lambent/lambent.hpp>

using Floats = std::vector<float>;

// CHECK: ; reads in + 4 * y + (4 * (sext i32 %n to i64)){{.*}} * x + 0{{$}}
// CHECK: ; writes out + (4 * (sext i32 %n to i64)){{.*}} * y + 4 * x + 0{{$}}
void transpose(Floats& out, const Floats& in, int n) {
  lambent::parallel_for(lambent::range{n, n}, [&](int y, int x) { out[y * n + x] = in[x * n + y]; });
}

// CHECK-DAG: ; reads a + (4 * (sext i32 %n to i64)){{.*}} * y + 4 * loop1 + 0{{$}}
// CHECK-DAG: ; reads b + 4 * x + (4 * (sext i32 %n to i64)){{.*}} * loop1 + 0{{$}}
// CHECK: ; writes c + (4 * (sext i32 %n to i64)){{.*}} * y + 4 * x + 0{{$}}
void multiply(Floats& c, const Floats& a, const Floats& b, int n) {
  lambent::parallel_for(lambent::range{n, n}, [&](int y, int x) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
  });
}

// CHECK: ; reads places + 4 * i + 4{{$}}
// CHECK: ; reads table + {{.*}}, irregular
void gather(Floats& out, const Floats& table, const std::vector<int>& places, int n) {
  lambent::parallel_for(n, [&](int i) {
    if (i + 1 < n) out[i] = table[places[i + 1]];
  });
}
