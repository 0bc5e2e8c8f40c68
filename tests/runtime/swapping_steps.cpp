// A recorded step does to buffers' handles what the loop would, or is refused.
#include "support/helpers.hpp"

#include <array>
#include <memory>

namespace {

class SwappingSteps : public OnDevice {
 protected:
  lm::buffer<int> now{8}, next{8};

  void add_one(const lm::buffer<int>& from, const lm::buffer<int>& to) const {
    lm::parallel_for(queue, from.size(), [=](int i) { to[i] = from[i] + 1; });
  }
  lm::graph counting_step() {
    return lm::record(queue, [&] {
      add_one(now, next);
      std::swap(now, next);
    });
  }
  std::string refusal(auto&& step) const {
    return thrown<lm::usage_error>([&] { lm::record(queue, step); });
  }
};

TEST_F(SwappingSteps, LeaveTheHandlesAsTheLoopWould) {
  const lm::buffer<int> first = now;
  const lm::graph step = counting_step();
  EXPECT_EQ(now.data(), first.data());
  int done = 0;
  for (const int passes : {100, 1, 0, 7, 2, 333}) {
    step.run(passes);
    done += passes;
    EXPECT_EQ(now.read()[7], done);
    EXPECT_EQ(next.read()[7], done - 1);
    EXPECT_EQ(first.read()[7], done - done % 2);
  }
  add_one(now, next);
  std::swap(now, next);
  step.run(3);
  EXPECT_EQ(now.read()[0], done + 4);
}

TEST_F(SwappingSteps, RotateThreeAndFollowSubspansButNotOtherCopies) {
  std::array levels{lm::buffer<int>(counting(4)), lm::buffer<int>(counting(4, 1)), lm::buffer<int>(4)};
  const lm::buffer<int> fixed = levels[0], seen(1);
  const auto step = [&] {
    lm::parallel_for(queue, 2, [a = levels[0].subspan(2), b = levels[1].subspan(2), c = levels[2].subspan(2)](int i) {
      c[i] = a[i] + b[i];
    });
    lm::parallel_for(queue, 1, [=](int) { seen[0] = 2 * seen[0] + fixed[2]; });
    std::ranges::rotate(levels, levels.begin() + 1);
  };
  lm::record(queue, step).run(5);
  EXPECT_THAT(levels[1].subspan(2).to_vector(), testing::ElementsAre(34, 47));
  EXPECT_EQ(seen[0], 16 * 2 + 8 * 8 + 4 * 8 + 2 * 8 + 34);
}

TEST_F(SwappingSteps, SwapBeforeALaunchAndInsideAFunctor) {
  struct Stepper {
    lm::buffer<int> from{4}, to{4};
    void operator()(int i) const { to[i] = from[i] + 1; }
  } stepper;
  lm::record(queue, [&] {
    std::swap(stepper.from, stepper.to);
    lm::parallel_for(queue, 4, stepper);
  }).run(9);
  EXPECT_EQ(stepper.to[3], 9);
}

TEST_F(SwappingSteps, StopWhereTheHandlesAreRight) {
  const lm::graph step = counting_step();
  std::stop_source stop;
  const lm::event run = step.run(1'000'000'001, stop.get_token());
  stop.request_stop();
  run.wait();
  EXPECT_EQ(now[0], step.passes_done());
}

TEST_F(SwappingSteps, OutliveAHandleButNotItsReplacement) {
  auto spare = std::make_unique<lm::buffer<int>>(8);
  const lm::graph step = lm::record(queue, [&] {
    add_one(now, *spare);
    std::swap(now, *spare);
  });
  spare.reset();
  step.run(5);
  EXPECT_EQ(now[0], 5);
  now = next;
  EXPECT_THAT(thrown<lm::usage_error>([&] { step.run(); }), mentions("given another buffer", "record it again"));
}

TEST_F(SwappingSteps, ZeroTheirOwnBuffersInEveryPass) {
  lm::record(queue, [&] {
    const lm::buffer<int> sum(1);
    lm::parallel_for(queue, 8, [=](int i) { sum[0] += i; });
    lm::parallel_for(queue, 8, [sum, now = now](int i) { now[i] += sum[0]; });
  }).run(10);
  EXPECT_EQ(now[0], 280);
}

TEST_F(SwappingSteps, AreRefusedIfTheyDoAnythingElseToHandles) {
  EXPECT_THAT(refusal([&] { add_one(now, next), now = next; }), mentions("assigns", "swap or rotate"));
  EXPECT_THAT(refusal([&] {
                const lm::buffer<int> fresh(8);
                add_one(now, fresh);
                now = fresh;
              }),
              mentions("assigns"));
  lm::buffer<int> shorter(4);
  EXPECT_THAT(refusal([&] { add_one(shorter, next), std::swap(shorter, next); }), mentions("different extents"));
  EXPECT_THAT(refusal([&] {
                const lm::buffer<int> copied(counting(8));
                add_one(copied, copied);
              }),
              mentions("from host elements", "before lambent::record"));
}

}  // namespace
