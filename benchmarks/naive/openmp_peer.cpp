// Each thread has its own copy of the body, so that g++ need not fear that a store changes a capture.
namespace {

void launch(int count, auto body) {
#pragma omp parallel for firstprivate(body)
  for (int i = 0; i < count; ++i) body(i);
}

void launch(int rows, int columns, auto body) {
#pragma omp parallel for firstprivate(body)
  for (int y = 0; y < rows; ++y)
    for (int x = 0; x < columns; ++x) body(y, x);
}

void launch(int planes, int rows, int columns, auto body) {
#pragma omp parallel for firstprivate(body)
  for (int z = 0; z < planes; ++z)
    for (int y = 0; y < rows; ++y)
      for (int x = 0; x < columns; ++x) body(z, y, x);
}

}  // namespace

#define ON_DEVICE
#include "kernels.hpp"

std::vector<naive::Case> naive::cases_for_openmp() { return all_cases(); }
