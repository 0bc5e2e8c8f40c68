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

void running_values(Ints& x, Ints& out, int& best, int& where, int& used, Totals& totals, std::mt19937& generator) {
  lm::parallel_for(9, [&](int i) {
    // expected-error@+1 {{uses the running value of 'totals.sum', which all items change at once; use lambent::inclusive_scan}}
    totals.sum += float(x[i]);
    out[i] = int(totals.sum);
  });
  lm::parallel_for(9, [&](int i) {
    if (i % 2 == 0) out[used++] = i;  // expected-error {{lambent::copy_if}}
  });
  lm::parallel_for(9, [&](int i) {
    if (x[i] > best) best = x[i], where = i;  // expected-error {{running value of 'best'}}
  });
  lm::parallel_for(9, [&](int i) {
    // expected-error@+1 {{changes 'global_count' in every item, and not by one kind}}
    global_count = global_count * 2 + x[i];
    out[0] += 0.5F * float(x[i]);  // expected-error {{rounds 'out[]' in every item}}
  });
  lm::parallel_for(9, [&](int i) {
    x[i] = int(generator());  // expected-error + {{generator}}
  });
}

void conflicts(Ints& level, Ints& work, Ints& out, int n) {
  lm::parallel_for(n, [&](int i) {
    level[i + 1] = level[i] + 1;  // expected-error {{reads elements that another item writes in 'level'}}
  });
  lm::parallel_for(lm::range{n, n}, [&](int y, int x) {
    const int at = (y + 1) * (n + 2) + x + 1;
    // expected-error@+1 {{another item}}
    level[at] = level[at - 1] + level[at + 1] + level[at - n - 2] + level[at + n + 2];
  });
  lm::parallel_for(n, [&](int i) {
    for (int k = 0; k < n; ++k)
      work[k] = i * k;  // expected-error {{the same elements of 'work'; give each item its own}}
    for (int k = 0; k < n; ++k) out[i] += work[n - 1 - k];
  });
}

void accepted(Ints& x, int& total, int& where, bool& found, int n) {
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
