// RUN: %compile -O1 --targets=cpu-baseline && lambent show %t.o | FileCheck %s --implicit-check-not=entry.hpp
// RUN: not %compile -DWRONG 2>&1 | FileCheck %s --check-prefix=WRONG
#include <lambent/lambent.hpp>

#ifndef WRONG
// CHECK: kernel reduce_algorithms_[[@LINE+2]] at {{.*}}algorithms.cpp:[[@LINE+2]]
// CHECK: {{^  input  *read}}
int total(const std::vector<int>& numbers) { return lambent::reduce(numbers, 0); }
#else
struct Point {
  int x;
};

void wrong(std::vector<int>& numbers, std::vector<Point>& points) {
  // WRONG-DAG: error: {{.*}} the operator of a reduction or a scan takes two partial results
  // WRONG-DAG: algorithms.cpp:[[@LINE+1]]
  lambent::reduce(numbers, 0, [](int a) { return a; });
  // WRONG-DAG: error: {{.*}} a predicate takes one element
  // WRONG-DAG: algorithms.cpp:[[@LINE+1]]
  lambent::count_if(numbers, [](int a, int b) { return a < b; });
  // WRONG-DAG: error: {{.*}} the elements need operator<
  // WRONG-DAG: algorithms.cpp:[[@LINE+1]]
  lambent::sort(points);
  // WRONG-DAG: error: {{.*}} matmul multiplies any two of half, bfloat16 and float
  // WRONG-DAG: algorithms.cpp:[[@LINE+1]]
  lambent::matmul(1, 1, 1, [](int, int) { return 1.F; }, [](int, int) { return 1; }, [](int, int, float) {});
  // WRONG-DAG: error: {{.*}} a tile needs a group of a multiple of 32 items
  lambent::parallel_for(lambent::nd_range{32, 32},
                        [](lambent::item<1> it) { lambent::load_tile<16, 32>(it, [](int, int) { return 1.F; }); });
  // WRONG: 5 errors generated
}
#endif
