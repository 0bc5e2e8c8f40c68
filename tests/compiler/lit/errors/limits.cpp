// RUN: %verify_errors
#include <lambent/lambent.hpp>

template <int depth>
unsigned doubling(unsigned x) {
  if constexpr (depth == 0)
    return x * x + 1;
  else
    return doubling<depth - 1>(doubling<depth - 1>(x));
}

void explosion(std::vector<unsigned>& out) {
  // expected-error@+1 {{more than 200000 instructions once its calls are inlined}}
  lambent::parallel_for(1, [&](int i) { out[i] = doubling<40>(i); });
}

void thousands(std::array<std::vector<int>, 5000>& lists) {
  lambent::parallel_for(9, [&](int i) {
    lists[i][0] = 1;  // expected-error {{reaches thousands of separate arrays and objects, and a launch can pass 252}}
  });
}
