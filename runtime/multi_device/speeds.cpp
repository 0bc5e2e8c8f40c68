#include "multi_device/speeds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace lambent::detail {
namespace {

// The shares take a few launches to settle. Then the fastest device is tried alone, twice, as its first time is slow.
constexpr std::uint64_t settling_launches = 3, trying_launches = 2;
// The slower plan is measured again this often, in case the machine was only busy.
constexpr std::uint64_t launches_between_trials = 32;
// What is left of a plan's speed after a slower launch, so that one disturbance does not change the choice.
constexpr double fading = 0.9;

void normalize(std::vector<double>& shares) {
  const double sum = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= sum;
}

}  // namespace

Speeds::Key Speeds::key_of(const kernel_descriptor& descriptor, std::int64_t items) {
  return {&descriptor, std::bit_width(static_cast<std::uint64_t>(items))};
}

Speeds::Entry& Speeds::entry(const Key& key) {
  Entry& found = entries_[key];
  found.speeds.resize(devices_);
  return found;
}

bool Speeds::are_known(const Key& key) {
  const std::lock_guard lock(mutex_);
  return entry(key).launches != 0;
}

Speeds::Plan Speeds::next_plan(const Key& key, const std::vector<bool>& able) {
  const std::lock_guard lock(mutex_);
  const Entry& known = entry(key);
  std::vector<double> shares = known.speeds;
  const double untried = std::max(std::ranges::max(shares), 1.0);
  for (std::size_t device = 0; device < devices_; ++device) {
    shares[device] = !able[device] ? 0 : shares[device] != 0 ? shares[device] : untried;
  }
  const bool is_alone =
      known.launches < settling_launches + trying_launches
          ? known.launches >= settling_launches
          : (known.alone_speed > known.shared_speed) != (known.launches % launches_between_trials == 0);
  if (is_alone) {
    const auto fastest = std::ranges::max_element(shares);
    std::ranges::fill(shares, 0);
    *fastest = 1;
  }
  normalize(shares);
  return {std::move(shares), is_alone};
}

void Speeds::record_trial(const Key& key, const std::vector<double>& speeds) {
  const std::lock_guard lock(mutex_);
  Entry& known = entry(key);
  for (std::size_t device = 0; device < devices_; ++device) {
    if (speeds[device] != 0) known.speeds[device] = speeds[device];
  }
}

void Speeds::record(const Key& key, const Plan& plan, const std::vector<double>& speeds) {
  const std::lock_guard lock(mutex_);
  Entry& known = entry(key);
  double seconds_an_item = 0;
  for (std::size_t device = 0; device < devices_; ++device) {
    if (speeds[device] == 0) continue;
    seconds_an_item = std::max(seconds_an_item, plan.shares[device] / speeds[device]);
    if (plan.is_alone) continue;
    double& speed = known.speeds[device];
    speed = known.launches < settling_launches || speed == 0 ? speeds[device] : std::sqrt(speed * speeds[device]);
  }
  double& whole = plan.is_alone ? known.alone_speed : known.shared_speed;
  whole = std::max(1 / seconds_an_item, fading * whole);
  ++known.launches;
}

}  // namespace lambent::detail
