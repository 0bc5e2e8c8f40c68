// printf in a kernel writes what it would on the host.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace {

namespace lm = lambent;

std::string output_of(const auto& action) {
  testing::internal::CaptureStdout();
  try {
    action();
  } catch (...) {
    testing::internal::GetCapturedStdout();  // or the next capture would abort
    throw;
  }
  return testing::internal::GetCapturedStdout();
}

TEST(Printing, FormatsAsTheHostDoes) {
  std::vector<float> x{1.25f};
  auto body = [&](int i) {
    std::printf("%d|%5u|%-4x|%zu|%lld|%c|100%%\n", i - 7, 3U, 255, x.size(), -(1LL << 40), 'a' + i);
    std::printf("%.1f %e %*.*f %s %8s\n", x[i], x[i] * 1e30, 8, i + 2, x[i], i == 0 ? "first" : "later", "end");
    std::puts("plain");
    std::putchar('!');
  };
  std::string wanted = output_of([&] { body(0); });
  EXPECT_EQ(output_of([&] { lm::parallel_for(1, body).wait(); }), wanted);
}

TEST(Printing, KeepsEachCallWhole) {
  std::string text = output_of([] { lm::parallel_for(500, [](int i) { std::printf("<%03d=%03d>\n", i, i); }).wait(); });
  EXPECT_EQ(text.size(), 5000);
  for (int i = 100; i < 500; ++i)
    EXPECT_NE(text.find("<" + std::to_string(i) + "=" + std::to_string(i) + ">"), std::string::npos);
}

TEST(Printing, ComesOutBeforeAFault) {
  auto body = [](int i) {
    if (i != 5) return;
    std::printf("item %d gives up", i);
    throw std::runtime_error("gave up at " + std::to_string(i));
  };
  EXPECT_EQ(output_of([&] { EXPECT_THROW(lm::parallel_for(9, body).wait(), lm::kernel_error); }), "item 5 gives up");
}

TEST(Printing, WarnsOfWhatDoesNotFit) {
  if (lm::default_queue().device().backend() == lm::backend::host) GTEST_SKIP() << "host has no limit";
  testing::internal::CaptureStderr();
  std::string text =
      output_of([] { lm::parallel_for(30'000, [](int) { std::printf("%d%d%d%d\n", 1, 2, 3, 4); }).wait(); });
  EXPECT_NE(testing::internal::GetCapturedStderr().find("the rest was dropped"), std::string::npos);
  EXPECT_EQ(std::ranges::count(text, '\n'), lm::detail::print_capacity / 5);
  EXPECT_TRUE(text.ends_with("1234\n"));
}

}  // namespace
