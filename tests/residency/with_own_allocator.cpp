// The checks leave out writes to memory that operator new has just given, so it must not count as unwritten.
#include "support/helpers.hpp"

namespace {

using OwnAllocator = OnDevice;

TEST_F(OwnAllocator, ANewVectorKeepsItsValues) {
  const int n = 5000;
  std::vector<int> resident(n);
  lm::parallel_for(queue, n, [&](int i) { resident[i] = i; });
  std::vector<int> fresh(n, 7);
  lm::parallel_for(queue, n, [&](int i) { fresh[i] += resident[i]; });
  EXPECT_EQ(fresh.back(), n + 6);
}

}  // namespace
