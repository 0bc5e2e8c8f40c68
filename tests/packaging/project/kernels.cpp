#include "kernels.hpp"

#include <lambent/parallel_for.hpp>

#include <vector>

int last_multiple(int count) {
  std::vector<int> multiples(count);  // only Clang's -Wconversion minds the change of sign
  lambent::parallel_for(count, [&](int i) {
    const int multiple = factor * i;
    multiples[i] = multiple;
  });
  return multiples.back();
}
