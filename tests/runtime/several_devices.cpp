// A queue on the device under test and another.
#include "support/helpers.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>

namespace {

class SeveralDevices : public OnDevice {
 protected:
  const lm::device other = lm::device::find(device.backend() == lm::backend::cpu ? "host" : "cpu");
  const lm::queue both{device, other};
  const int size = is_brief ? 4099 : 200'003;

  void expect_shared() const {
    EXPECT_THAT(both.shares(), testing::Each(testing::Gt(0)));
    EXPECT_NEAR(both.shares()[0] + both.shares()[1], 1, 1e-9);
  }
  void expect_on_the_first() const { EXPECT_THAT(both.shares(), testing::ElementsAre(1, 0)); }
};

TEST_F(SeveralDevices, ShareAMapAndKeepItsResultWhateverTheShares) {
  const std::vector<int> in = counting(size);
  const lm::buffer<int> table(counting(16));
  std::vector<int> shared(size), alone(size);
  const auto add = [&](const lm::queue& on, std::vector<int>& out) {
    lm::parallel_for(on, size, [&](int i) { out[i] += in[i] * 3 + table[i % 16]; });
  };
  for (int round = 0; round < 20; ++round) {
    add(both, shared);
    if (round == 0) expect_shared();
    add(queue, alone);
  }
  EXPECT_EQ(shared, alone);
  EXPECT_EQ(both.stats().launches, 20U);
  EXPECT_EQ(both.device(), device);
  EXPECT_THAT(both.devices(), testing::ElementsAre(device, other));
}

TEST_F(SeveralDevices, ShareAStencilAndATransform) {
  const int width = 37, rows = size / width;
  std::vector<int> in = counting(size), shared(size, -1), alone(size, -1);
  lm::transform(both, in, in, [](int x) { return x * 31 % 1009; });
  expect_shared();
  const auto smooth = [&](const lm::queue& on, std::vector<int>& out) {
    lm::parallel_for(on, lm::range{rows, width}, [&](int y, int x) {
      if (y > 0 && y + 1 < rows) out[y * width + x] = in[(y - 1) * width + x] - in[(y + 1) * width + x];
    });
  };
  smooth(both, shared);
  expect_shared();
  smooth(queue, alone);
  EXPECT_EQ(shared, alone);
  EXPECT_EQ(in.back(), (size - 1) * 31 % 1009);
}

TEST_F(SeveralDevices, ShareAGatherThroughPointers) {
  const std::vector<int> in = counting(size);
  std::vector<int> out(size);
  lm::parallel_for(both, size, [from = in.data() + size, index = in.data(), to = out.data() - 5](int i) {
    to[i + 5] = from[-1 - index[i]];
  });
  expect_shared();
  EXPECT_TRUE(std::equal(out.begin(), out.end(), in.rbegin()));
}

TEST_F(SeveralDevices, ShareAFillAndACopy) {
  std::vector<int> out(size);
  lm::fill(both, out, 7);
  expect_shared();
  EXPECT_EQ(out, std::vector<int>(size, 7));
  lm::copy(both, counting(size), out);
  expect_shared();
  EXPECT_EQ(out, counting(size));
}

TEST_F(SeveralDevices, LeaveToTheFirstWhatCannotBeSplit) {
  std::vector<int> place = counting(size), out(size);
  std::ranges::reverse(place);
  lm::parallel_for(both, size, [&](int i) { out[place[i]] = i; });
  expect_on_the_first();
  EXPECT_EQ(out, place);

  std::atomic<int> odd = 0;
  lm::parallel_for(both, size, [&](int i) { odd += i % 2; });
  expect_on_the_first();
  EXPECT_EQ(odd, size / 2);

  const lm::buffer<int> cells(size);
  lm::parallel_for(both, size, [=](int i) { cells[i] = i; });
  expect_on_the_first();
  lm::parallel_for(both, size, [&](int i) { out[i] = cells[i]; });
  expect_shared();
  EXPECT_EQ(out, counting(size));
}

TEST_F(SeveralDevices, RunAnAlgorithm) {
  if (is_fake) GTEST_SKIP() << "the fake device runs CPU code, which a GPU's reduction lacks";
  EXPECT_EQ(lm::reduce(both, counting(size), std::int64_t{0}), std::int64_t{size} * (size - 1) / 2);
}

TEST_F(SeveralDevices, ReportAFaultOnEither) {
  std::vector<int> values = counting(size);
  for (const int bad : {0, size - 1}) {
    const auto launch = [&] {
      lm::parallel_for(both, size, [&](int i) {
        if (values[i] == bad) throw std::runtime_error("bad");
      });
    };
    EXPECT_THAT(thrown<lm::kernel_error>(launch), mentions("item " + std::to_string(bad)));
  }
}

TEST_F(SeveralDevices, TakeTinyRangesAndTimeTheWhole) {
  const lm::queue timed(std::vector{other, device}, lm::profiling);
  for (const int count : {1, 2, 3}) {
    std::vector<int> out(count);
    EXPECT_GE(lm::parallel_for(timed, count, [&](int i) { out[i] = i; }).elapsed().count(), 0);
    EXPECT_EQ(out, counting(count));
  }
}

TEST_F(SeveralDevices, RefuseAnEmptyListOrARepeat) {
  EXPECT_THAT(thrown<lm::usage_error>([] { return lm::queue(std::vector<lm::device>()); }), mentions("empty"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { return lm::queue{other, device, other}; }), mentions(other.id(), "twice"));
}

}  // namespace
