// Compiled twice, with other values of PART and STEP. The lambdas then share their names, types and lines.
#include "common.hpp"

#include <vector>

namespace {

int stepped(int x) {
  std::vector<int> cells{x};
  const auto add = [&](auto step) { lambent::parallel_for(1, [&](int i) { cells[i] = cells[i] * 10 + step(); }); };
  add([] { return STEP; }), add([] { return STEP + 1; });
  return cells[0];
}

}  // namespace

int PART(int x) { return stepped(squared(x)); }
