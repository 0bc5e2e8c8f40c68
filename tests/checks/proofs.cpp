// A launch leaves out the checks of arrays whose footprints fit. Each kernel here gets an array that just does, and one
// that is an element short.
#include "support/helpers.hpp"

namespace {

constexpr int side = 8, cells = side * side;

void blend_clamped(std::size_t size) {
  const lm::buffer<int> in(size), out(cells);
  const int n = int(out.size()) / side;
  lm::parallel_for(lm::range{n, n}, [=](int y, int x) {
    out[y * n + x] = in[(y > 0 ? y - 1 : 0) * n + (x > 0 ? x - 1 : 0)] + in[y * n + (x < n - 1 ? x + 1 : n - 1)];
  }).wait();
}

void sum_tiles(std::size_t size) {
  const lm::buffer<int> in(size), out(4);
  const int n = int(out.size()) * cells / 4;
  lm::parallel_for(lm::nd_range{4, 4}, [=](lm::item<1, 4> it) {
    auto& tile = it.local<int[4]>();
    int sum = 0;
    for (int start = 0; start < n; start += 4) {
      tile[it.local_id()] = in[start + it.local_id()];
      it.barrier();
      sum += tile[3 - it.local_id()];
      it.barrier();
    }
    out[it.local_id()] = sum;
  }).wait();
}

[[noreturn]] void launch_those_that_fit() {
  blend_clamped(cells);
  sum_tiles(cells);
  std::exit(0);
}

TEST(Proofs, FailForAnArrayThatIsOneShort) {
  for (const auto launch : {blend_clamped, sum_tiles})
    EXPECT_THAT(thrown<lm::kernel_error>([&] { launch(cells - 1); }), mentions("read in[63], but its size is 63"));
}

TEST(Process, RunsClampedStencilsAndTileLoopsWithoutChecks) {
  const lm::backend backend = lm::default_queue().device().backend();
  if (backend == lm::backend::host) GTEST_SKIP() << "host always runs the checked code";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv("LAMBENT_LOG", "launches", 1);  // for the fresh copy of this program
  setenv("LAMBENT_CHECK", "bounds", 1);
  EXPECT_EXIT(launch_those_that_fit(), testing::ExitedWithCode(0), "for disjoint arrays\n.*for disjoint arrays\n");
  unsetenv("LAMBENT_LOG");
  unsetenv("LAMBENT_CHECK");
}

}  // namespace
