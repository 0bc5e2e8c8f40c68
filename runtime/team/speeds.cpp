#include "team/speeds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace lambent::detail {
namespace {

// Less does not pay for a thread and a wait.
constexpr double smallest_share = 0.02;
// A device that has been left out is measured again this often, in case it was only busy.
constexpr std::uint64_t launches_between_trials = 16;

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

std::vector<double> Speeds::next_shares(const Key& key, const std::vector<bool>& able, bool keep_all) {
  const std::lock_guard lock(mutex_);
  const Entry& known = entry(key);
  std::vector<double> shares = known.speeds;
  const double untried = std::max(std::ranges::max(shares), 1.0);
  for (std::size_t device = 0; device < devices_; ++device) {
    shares[device] = !able[device] ? 0 : shares[device] != 0 ? shares[device] : untried;
  }
  normalize(shares);
  if (keep_all || known.launches % launches_between_trials == 0) return shares;
  const double least = std::min(smallest_share, std::ranges::max(shares));
  std::ranges::replace_if(shares, [&](double share) { return share < least; }, 0);
  normalize(shares);
  return shares;
}

void Speeds::record(const Key& key, const std::vector<double>& speeds, bool is_provisional) {
  const std::lock_guard lock(mutex_);
  Entry& known = entry(key);
  for (std::size_t device = 0; device < devices_; ++device) {
    double& speed = known.speeds[device];
    if (speeds[device] != 0)
      speed = known.launches == 0 || speed == 0 ? speeds[device] : std::sqrt(speed * speeds[device]);
  }
  if (!is_provisional) ++known.launches;
}

}  // namespace lambent::detail
