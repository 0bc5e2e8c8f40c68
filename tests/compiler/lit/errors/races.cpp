// RUN: %verify_errors
#include <lambent/lambent.hpp>

#include <random>

namespace lm = lambent;
using Ints = std::vector<int>;

struct Totals {
  int count;
  float sum;
};
int global_count;

void races(Ints& x, Ints& out, lm::buffer<int>& cell, int& best, int& used, Totals& totals, std::mt19937& generator) {
  lm::parallel_for(9, [&](int i) {
    // expected-error@+1 {{reads and writes 'totals.sum' in every item at once, which is a race; combine the items' results with lambent::reduce or lambent::atomic_ref}}
    totals.sum += float(x[i]);
    if (x[i] > best) best = x[i];     // expected-error {{'best'}}
    if (x[i] == 7) ++global_count;    // expected-error {{'global_count'}}
    if (i % 2 == 0) out[used++] = i;  // expected-error {{'used'}}
  });
  lm::parallel_for(9, [&](int i) {
    out[0] += x[i];  // expected-error {{'out[]'}}
    cell[2] ^= i;    // expected-error {{'cell[]'}}
  });
  lm::parallel_for(9, [&](int i) {
    x[i] = int(generator());  // expected-error {{'generator'}}
  });
  lm::parallel_for(lm::range{9, 9}, [&](int y, int column) {
    if (y == 0) best += column;  // expected-error {{'best'}}
  });
}

void no_races(Ints& x, int& total, int& where, bool& found, int n) {
  lm::parallel_for(n, [&](int i) {
    if (!found && x[i] == 7) found = true;
    if (x[i] == 8) where = i;
    lm::atomic_ref<int>(total) += x[i];
  });
  lm::parallel_for(n, [&](int i) {
    if (i < 1) ++total;
    if (i + 1 == n) ++where;
    switch (i) {
      case 2: x[0] += 1; break;
      case 3: x[1] += 1; break;
      default: break;
    }
  });
  lm::parallel_for(lm::range{n, n}, [&](int y, int column) {
    if (y * n + column == 5) ++total;
  });
}
