// What is passed, copied in and copied out is inferred, alike at every optimisation level.
// RUN: %compile -O0 && lambent show %t.o | FileCheck %s
// RUN: %compile -O3 && lambent show %t.o | FileCheck %s
#include <lambent/lambent.hpp>

#include <array>
#include <map>

using Floats = std::vector<float>;

struct Model {
  std::map<int, int> unused;
  Floats input, dense, sparse, both, measured;
  std::array<float, 64> weights;
  float gain;

  void step();
};

void Model::step() {
  // CHECK: access.cpp:[[@LINE+9]], 1-dimensional
  // CHECK-DAG: weights read std::array<float, 64>
  // CHECK-DAG: input read std::vector<float>
  // CHECK-DAG: dense overwritten
  // CHECK-DAG: sparse written
  // CHECK-DAG: both read and written
  // CHECK-DAG: measured.bytes value
  // CHECK-DAG: gain value float
  // CHECK-NOT: unused
  lambent::parallel_for(input.size(), [this](int i) {
    dense[i] = input[i] * gain * weights[i % 64];
    if (i % 2) sparse[i] = float(measured.size());
    both[i] += 1;
  });
}

// A store that a fault may prevent does not save the upload.
void checked(Floats& out, const Floats& in) {
  // CHECK: access.cpp:[[@LINE+3]], 1-dimensional
  // CHECK: out written
  // CHECK: may stop at {{.*}}access.cpp:[[@LINE+1]]: threw std::out_of_range
  lambent::parallel_for(out.size(), [&](int i) { out[i] = in.at(i); });
}
