// What people write by hand for updates of shared places. The pointers are the device's own.
#pragma once

namespace benchmarks {

// Each `count` replaces the counts, and each `scatter` adds to the cells.
void count_with_openmp(const int* labels, int items, int* counts, int bins);
void scatter_with_openmp(const int* places, const float* amounts, int items, float* cells);

void count_with_cub(const int* labels, int items, int* counts, int bins, void* stream);
void scatter_with_cuda(const int* places, const float* amounts, int items, float* cells, void* stream);

}  // namespace benchmarks
