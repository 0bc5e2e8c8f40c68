// A program's macros of one letter neither break Lambent's headers nor get lost in them.
// RUN: lambent-c++ -O1 --openmp --stdpar -DN=1000 -DK=3 -DM=2 -DT=double -DA=a %s -o %t && env LAMBENT_DEVICE=cpu %t
#include <lambent/lambent.hpp>

#include <algorithm>
#include <execution>

T A[N];

int main() {
#pragma omp parallel for
  for (int i = 0; i < N; ++i) A[i] = i;
  std::for_each(std::execution::par, A, A + N, [](T& x) { x *= K; });
  lambent::parallel_for(N, [](int i) { A[i] += M; });
  return A[N - 1] == (N - 1) * K + M ? 0 : 1;
}
