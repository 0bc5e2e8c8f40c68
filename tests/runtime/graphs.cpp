// lambent::record and lambent::graph.
#include "support/helpers.hpp"

#include <array>
#include <cstdio>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <thread>

namespace {

class Graphs : public OnDevice {
 protected:
  const lm::buffer<int> values{8};

  lm::graph adding_the_pass() const {
    return lm::record(queue, [&] {
      lm::parallel_for(queue, 8, [values = values](int i) { values[i] += static_cast<int>(lm::pass()) + 1; });
    });
  }

  std::string refusal(auto&& step) const {
    return thrown<lm::usage_error>([&] { lm::record(queue, step); });
  }
};

TEST_F(Graphs, RecordingRunsOnlyTheHostCode) {
  int calls = 0;
  const lm::graph step = lm::record(queue, [&] {
    const int amount = 5 + calls++;
    lm::parallel_for(queue, 8, [amount, values = values](int i) { values[i] += amount; });
    lm::parallel_for(queue, 0, [values = values](int i) { values[i] = -1; });
  });
  EXPECT_EQ(values.read()[0], 0);
  EXPECT_EQ(queue.stats().launches, 0U);
  step.run(3).wait();
  EXPECT_EQ(values.to_vector(), std::vector<int>(8, 15));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(queue.stats().launches, 3U);
}

TEST_F(Graphs, EachRunCountsItsPassesFromZero) {
  const lm::graph step = adding_the_pass();
  for (const int passes : {1, 0, 2, 64, 65, is_simulated ? 70 : 3001, 5}) {
    values[3] = 0;
    step.run(passes).wait();
    EXPECT_EQ(step.passes_done(), passes);
    EXPECT_EQ(values[3], passes * (passes + 1) / 2);
  }
  EXPECT_THAT(thrown<lm::usage_error>([&] { step.run(-1); }), mentions("graphs.cpp", "-1 passes"));
}

TEST_F(Graphs, KernelsKeepTheirOrderAndTheirCaptures) {
  std::optional<lm::graph> step;
  {
    const lm::buffer<int> hidden(8);
    const std::array<int, 8> table{3, 1, 4, 1, 5, 9, 2, 6};
    step = lm::record(queue, [&] {
      lm::parallel_for(queue, 8, [=, values = values](int i) { hidden[i] = (values[i] * 3 + table[i]) % 1009; });
      lm::transform(queue, hidden, values, [](int x) { return x + 1; });
    });
  }
  const lm::event done = step->run(100);
  step.reset();
  int expected = 0;
  for (int pass = 0; pass < 100; ++pass) expected = (expected * 3 + 9) % 1009 + 1;
  EXPECT_EQ(values.read()[5], expected);
  done.wait();
}

TEST_F(Graphs, GroupsAreRecorded) {
  const lm::local_array<int> shared(4);
  const lm::graph step = lm::record(queue, [&] {
    lm::parallel_for(queue, lm::nd_range{8, 4}, [shared, values = values](lm::item<1> it) {
      shared[it.local_id()] = it.local_id() * static_cast<int>(lm::pass());
      it.barrier();
      values[it.global_id()] += shared[3 - it.local_id()];
    });
  });
  step.run(101);
  EXPECT_EQ(values.to_vector(), (std::vector{15150, 10100, 5050, 0, 15150, 10100, 5050, 0}));
}

TEST_F(Graphs, ARunIsOrderedLikeOtherWork) {
  const lm::graph step = adding_the_pass();
  int expected = 0;
  for (const lm::device& other : lm::devices()) {
    step.run(100);
    step.run(2);
    lm::parallel_for(lm::queue(other), 8, [values = values](int i) { values[i] *= 2; });
    expected = (expected + 5050 + 3) * 2;
  }
  const lm::queue follower(device);
  const lm::event done = step.run(100);
  follower.wait_for(done);
  follower.wait();
  EXPECT_TRUE(done.ready());
  EXPECT_EQ(values.to_vector_async(queue).get()[7], expected + 5050);

  const auto view = values.read();
  EXPECT_THAT(thrown<lm::usage_error>([&] { step.run(); }), mentions("values", "read()"));
}

TEST_F(Graphs, ARunIsWatchedAndCancelled) {
  const lm::buffer<long> counts(1);
  const lm::graph step = lm::record(queue, [&] { lm::parallel_for(queue, 1, [=](int i) { ++counts[i]; }); });
  std::stop_source stop;
  const lm::event done = step.run(1'000'000'000'000, stop.get_token());
  EXPECT_FALSE(done.ready());
  std::jthread([&] {
    while (step.passes_done() < 10) std::this_thread::yield();
    stop.request_stop();
  }).join();
  done.wait();
  const long reached = step.passes_done();
  EXPECT_GE(reached, 10);
  EXPECT_EQ(counts[0], reached);
  step.run(5, stop.get_token()).wait();
  EXPECT_EQ(step.passes_done(), 0);
  EXPECT_EQ(counts[0], reached);
}

TEST_F(Graphs, AFaultEndsTheRunAndIsThrownOnce) {
  const lm::graph step = lm::record(queue, [&] {
    lm::parallel_for(queue, 8, [values = values](int i) {
      if (lm::pass() == 3 && i == 6) throw std::runtime_error("late");
      values[i] = 1;
    });
  });
  EXPECT_THAT(thrown<lm::kernel_error>([&] { step.run(10).wait(); }), mentions("graphs.cpp", "item 6"));
  EXPECT_EQ(step.passes_done(), 3);
  step.run(10);
  EXPECT_THAT(thrown<lm::kernel_error>([&] { values.to_vector(); }), mentions("item 6"));
  queue.wait();
  step.run(3).wait();
  EXPECT_EQ(values.to_vector(), std::vector<int>(8, 1));
}

TEST_F(Graphs, EachPassPrints) {
  const lm::graph step = lm::record(
      queue, [&] { lm::parallel_for(queue, 1, [](int) { std::printf("pass %d;", static_cast<int>(lm::pass())); }); });
  testing::internal::CaptureStdout();
  step.run(3).wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "pass 0;pass 1;pass 2;");
}

TEST_F(Graphs, ARunIsTimed) {
  const lm::queue timed(device, lm::profiling);
  const lm::graph step =
      lm::record(timed, [&] { lm::transform(timed, std::views::iota(0, 8), values, std::negate{}); });
  const double seconds = step.run(2).elapsed().count() + step.run(100).elapsed().count();
  EXPECT_GT(seconds, 0);
  EXPECT_NEAR(timed.stats().kernel_time.count(), seconds, 1e-9);
  EXPECT_EQ(values[7], -7);
}

TEST_F(Graphs, WhatCannotBeRepeatedIsRefused) {
  std::vector<int> on_host(8);
  int amount = 2;
  const lm::buffer<int> out = values;
  EXPECT_THAT(refusal([&] { lm::parallel_for(queue, 8, [&](int i) { on_host[i] = i; }); }),
              mentions("graphs.cpp", "on_host", "lambent::buffer"));
  EXPECT_THAT(refusal([&] { lm::parallel_for(queue, 8, [out, &amount](int i) { out[i] = amount; }); }),
              mentions("amount", "[=]"));
  EXPECT_THAT(refusal([&] { lm::parallel_for(queue, 8, [&](int i) { out[i] = 1; }); }), mentions("out", "[=]"));
  EXPECT_THAT(refusal([&] { lm::parallel_for(8, [=](int i) { out[i] = 1; }); }), mentions("another queue"));
  EXPECT_THAT(refusal([&] { queue.wait(); }), mentions("queue::wait"));
  EXPECT_THAT(refusal([&] { out.to_vector(); }), mentions("elements"));
  EXPECT_THAT(refusal([&] { lm::parallel_for(queue, 8, [=](int i) { out[i] = 1; }).wait(); }), mentions("event"));
  EXPECT_THAT(refusal([&] { adding_the_pass(); }), mentions("another recording"));
  lm::parallel_for(queue, 8, [=](int i) { out[i] += i + static_cast<int>(lm::pass()); });
  EXPECT_EQ(out.to_vector(), counting(8));
}

}  // namespace
