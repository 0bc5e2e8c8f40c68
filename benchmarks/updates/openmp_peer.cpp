#include "peers.hpp"

#include <algorithm>

namespace benchmarks {

void count_with_openmp(const int* labels, int items, int* counts, int bins) {
  std::fill_n(counts, bins, 0);
#pragma omp parallel for reduction(+ : counts[ : bins])
  for (int i = 0; i < items; ++i) ++counts[labels[i]];
}

void scatter_with_openmp(const int* places, const float* amounts, int items, float* cells) {
#pragma omp parallel for
  for (int i = 0; i < items; ++i) {
#pragma omp atomic
    cells[places[i]] += amounts[i];
  }
}

}  // namespace benchmarks
