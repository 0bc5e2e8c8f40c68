#include "kernels.hpp"

#include <lambent/parallel_for.hpp>

#include <vector>

#ifdef FACTOR_IS_ELSEWHERE
int multiple_of(int number);
#else
static int multiple_of(int number) { return factor * number; }
#endif

int last_multiple(int count) {
  std::vector<int> multiples(count);  // only Clang's -Wconversion minds the change of sign
  lambent::parallel_for(count, [&](int i) {
    const int multiple = multiple_of(i);
    multiples[i] = multiple;
  });
  return multiples.back();
}
