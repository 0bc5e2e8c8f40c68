// Built by g++ without the plugin: every algorithm must still compile, and run on `host`.
#include <lambent/lambent.hpp>

#include <cstdio>
#include <vector>

namespace lm = lambent;

int main() {
  using Ints = std::vector<int>;
  int failures = 0;
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) std::printf("%s is wrong\n", what);
    failures += holds ? 0 : 1;
  };
  Ints in{3, 1, 4, 1, 5}, out(5);
  const auto is_odd = [](int x) { return x % 2 != 0; };

  expect(lm::reduce(in, 0.5) == 14.5, "reduce");
  expect(lm::transform_reduce(in, 0, std::plus<>{}, is_odd) == 4 && lm::count_if(in, is_odd) == 4, "counting");
  expect(lm::min_element(in) == 1 && lm::max_element(in) == 4, "an extreme");
  lm::inclusive_scan(in, out);
  lm::exclusive_scan(out, out, 1);
  expect(out == Ints{1, 4, 8, 16, 25}, "a scan");
  lm::fill(out, 0);
  expect(lm::copy_if(in, out, is_odd) == 4 && out == Ints{3, 1, 1, 5, 0}, "copy_if");
  lm::histogram(in, out, [](int x) { return x; });
  expect(out == Ints{0, 2, 0, 1, 1}, "histogram");
  lm::sort_by_key(in, out, [](int a, int b) { return a > b; });
  expect(out == Ints{1, 0, 0, 2, 1}, "sort_by_key");
  lm::sort(in);
  expect(in == Ints{1, 1, 3, 4, 5}, "sort");
  return failures;
}
