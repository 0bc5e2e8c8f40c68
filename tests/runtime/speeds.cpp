// How a queue on several devices turns measured speeds into shares.
#include "multi_device/speeds.hpp"

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

namespace {

using lambent::detail::Speeds;

auto are(const std::vector<double>& shares) { return testing::Pointwise(testing::DoubleNear(1e-3), shares); }

const Speeds::Key key{nullptr, 10};

// Returns how many of the launches ran on one device.
int run_launches(Speeds& speeds, int count, const std::vector<double>& shared, const std::vector<double>& alone) {
  int launches_alone = 0;
  for (int launch = 0; launch < count; ++launch) {
    const Speeds::Plan plan = speeds.next_plan(key, std::vector(shared.size(), true));
    speeds.record(key, plan, plan.is_alone ? alone : shared);
    launches_alone += plan.is_alone ? 1 : 0;
  }
  return launches_alone;
}

TEST(Speeds, SharesStartEqualAndFollowTheSpeeds) {
  Speeds speeds(3);
  EXPECT_THAT(speeds.next_plan(key, {true, false, true}).shares, are({0.5, 0, 0.5}));
  speeds.record_trial(key, {100, 300, 600});
  EXPECT_THAT(speeds.next_plan(key, {true, true, true}).shares, are({0.1, 0.3, 0.6}));
  EXPECT_EQ(run_launches(speeds, 8, {200, 200, 600}, {0, 0, 600}), 2);
  EXPECT_EQ(run_launches(speeds, 12, {200, 300, 500}, {0, 0, 500}), 0);
  EXPECT_THAT(speeds.next_plan(key, {true, true, true}).shares, are({0.2, 0.3, 0.5}));
  EXPECT_FALSE(speeds.are_known({nullptr, 11}));
}

TEST(Speeds, DevicesThatSlowEachOtherDownStopSharingUntilThatChanges) {
  Speeds speeds(2);
  run_launches(speeds, 5, {100, 400}, {0, 1000});
  EXPECT_THAT(speeds.next_plan(key, {true, true}).shares, are({0, 1}));
  EXPECT_EQ(run_launches(speeds, 32, {100, 400}, {0, 1000}), 31);
  run_launches(speeds, 32, {300, 1000}, {0, 1000});
  EXPECT_FALSE(speeds.next_plan(key, {true, true}).is_alone);
}

}  // namespace
