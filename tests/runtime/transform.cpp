#include "support/helpers.hpp"

#include <array>
#include <ranges>
#include <span>

namespace {

using Transform = OnDevice;

TEST_F(Transform, ConvertsBetweenElementTypesAndLeavesSpareOutput) {
  const std::vector<int> in = counting(3);
  std::vector<float> out(4, -1);
  lm::transform(queue, in, out, [](int x) { return static_cast<float>(x) / 2; });
  EXPECT_EQ(out, (std::vector<float>{0, 0.5F, 1, -1}));
}

TEST_F(Transform, RunsOverTheShorterInput) {
  const int left[] = {1, 2, 3};
  const std::array<short, 5> right{10, 20, 30, 40, 50};
  std::vector<int> out(5);
  lm::transform(left, right, std::span(out).subspan(1), [](int a, int b) { return a + b; });
  EXPECT_EQ(out, (std::vector{0, 11, 22, 33, 0}));
}

TEST_F(Transform, WorksInPlaceOnVectorsAndBuffers) {
  std::vector<int> vector = counting(300);
  const lm::buffer<int> buffer(vector);
  const int step = 7;
  const auto add = [&](int x) { return x + step; };
  lm::transform(queue, vector, vector, add);
  lm::transform(queue, buffer, buffer, add).wait();
  EXPECT_EQ(vector, counting(300, 7));
  EXPECT_EQ(buffer.to_vector(), vector);
}

TEST_F(Transform, FusesViewsIntoOneLaunch) {
  const std::vector<int> ones(100, 1);
  const lm::buffer<int> out(100);
  lm::transform(queue, std::views::iota(0, 100) | std::views::transform([](int i) { return 2 * i; }),
                ones | std::views::transform([](int x) { return x + 4; }), out,
                [](int twice, int five) { return twice / 2 + five; });
  EXPECT_EQ(out.to_vector(), counting(100, 5));
  EXPECT_EQ(queue.stats().launches, 1U);
}

TEST_F(Transform, RefusesAShortOutputAndAcceptsAnEmptyInput) {
  std::vector<int> in(5), out(4);
  const auto same = [](int x) { return x; };
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::transform(queue, in, out, same); }),
              mentions("transform.cpp", "5 results", "only 4"));
  in.clear();
  lm::transform(queue, in, out, same).wait();
  EXPECT_EQ(queue.stats().launches, 0U);
}

}  // namespace
