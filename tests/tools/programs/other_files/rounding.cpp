#include <cmath>
#include <cstdlib>

#ifndef STEP
#define STEP 1
#endif

namespace {

double correction = 0;  // as another file has one

}  // namespace

void forget() { correction = 0.25; }

double rounded(double value) {
#ifdef ALLOCATES
  static_cast<void>(std::malloc(8));  // NOLINT(clang-analyzer-unix.Malloc)
#endif
  return std::floor(value / STEP + correction) * STEP;
}
