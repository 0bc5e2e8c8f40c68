// How a queue on several devices turns measured speeds into shares.
#include "team/speeds.hpp"

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

namespace {

using lambent::detail::Speeds;

auto are(std::vector<double> shares) { return testing::Pointwise(testing::DoubleNear(1e-3), std::move(shares)); }

TEST(Speeds, SharesStartEqualAndFollowTheSpeeds) {
  Speeds speeds(3);
  const Speeds::Key key{nullptr, 10};
  EXPECT_THAT(speeds.next_shares(key, {true, false, true}, false), are({0.5, 0, 0.5}));
  speeds.record(key, {100, 300, 600}, false);
  EXPECT_THAT(speeds.next_shares(key, {true, true, true}, false), are({0.1, 0.3, 0.6}));
  for (int launch = 0; launch < 12; ++launch) speeds.record(key, {500, 300, 200}, false);
  EXPECT_THAT(speeds.next_shares(key, {true, true, true}, false), are({0.5, 0.3, 0.2}));
  EXPECT_FALSE(speeds.are_known({nullptr, 11}));
}

TEST(Speeds, ASlowDeviceIsLeftOutButTriedAgain) {
  Speeds speeds(2);
  const Speeds::Key key{nullptr, 10};
  speeds.record(key, {1000, 1}, false);
  int trials = 0;
  for (int launch = 0; launch < 32; ++launch) {
    trials += speeds.next_shares(key, {true, true}, false)[1] > 0 ? 1 : 0;
    speeds.record(key, {1000, 0}, false);
  }
  EXPECT_EQ(trials, 2);
}

}  // namespace
