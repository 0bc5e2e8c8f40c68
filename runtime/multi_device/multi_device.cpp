#include "multi_device/multi_device.hpp"

#include "launch/atomic_turns.hpp"
#include "launch/run.hpp"
#include "multi_device/shared_launch.hpp"
#include "queue/handles.hpp"
#include "support/arithmetic.hpp"

#include <chrono>

namespace lambent::detail {
namespace {

// A new kernel runs in rounds that end at these fractions of its items, so that a slow device is found out before it
// has been given much.
constexpr std::int64_t trial_divisors[] = {512, 64, 8};
constexpr std::int64_t smallest_trial_items = 256;

std::vector<double> all_on_the_first(std::size_t devices) {
  std::vector<double> shares(devices);
  shares.front() = 1;
  return shares;
}

}  // namespace

MultiDevice::MultiDevice(std::vector<std::shared_ptr<Queue>> helpers)
    : helpers(std::move(helpers)),
      speeds_(this->helpers.size() + 1),
      last_shares_(all_on_the_first(this->helpers.size() + 1)) {}

event MultiDevice::run(Queue& first, KernelCall& call, const Arguments& arguments) {
  const std::size_t devices = helpers.size() + 1;
  const HostRegions regions(call, arguments);
  if (!can_share(regions)) {
    note_shares(all_on_the_first(devices));
    return run_launch(first, call, arguments);
  }

  std::vector<Queue*> queues{&first};
  for (const std::shared_ptr<Queue>& helper : helpers) queues.push_back(helper.get());
  first.finish();  // the others must follow its earlier work too
  const AtomicTurn turn(*call.request.descriptor, arguments, /*works_on_a_copy=*/true, call.scratch);
  SharedLaunch launch(queues, regions, extra_launches_);
  const auto start = std::chrono::steady_clock::now();

  const Extents& extents = call.extents;
  const Speeds::Key key = Speeds::key_of(*call.request.descriptor, extents.items);
  ItemSlice rest = call.items();
  for (const std::int64_t divisor : speeds_.are_known(key) ? std::span<const std::int64_t>() : trial_divisors) {
    const ItemSlice trial{rest.begin, round_down(rest.end / divisor, extents.cut_multiple(rest.end / divisor))};
    if (trial.size() < std::ssize(queues) || extents.items_in(trial) < smallest_trial_items) continue;
    speeds_.record_trial(key, launch.run(trial, speeds_.next_plan(key, launch.able()).shares));
    rest.begin = trial.end;
  }
  const Speeds::Plan plan = speeds_.next_plan(key, launch.able());
  speeds_.record(key, plan, launch.run(rest, plan.shares));

  note_shares(launch.shares());
  const auto time = std::chrono::steady_clock::now() - start;
  return access::make_event({first.shared_from_this()}, first.timed ? std::make_shared<MeasuredTiming>(time) : nullptr);
}

void MultiDevice::note_shares(std::vector<double> shares) {
  const std::lock_guard lock(shares_mutex_);
  last_shares_ = std::move(shares);
}

std::vector<double> MultiDevice::last_shares() {
  const std::lock_guard lock(shares_mutex_);
  return last_shares_;
}

queue_stats MultiDevice::add_stats_to(queue_stats first) {
  for (const std::shared_ptr<Queue>& helper : helpers) {
    const queue_stats more = helper->accounting.stats();
    first.launches += more.launches;
    first.bytes_to_device += more.bytes_to_device;
    first.bytes_to_host += more.bytes_to_host;
    first.kernel_time += more.kernel_time;
  }
  first.launches -= std::min(first.launches, extra_launches_.load());
  return first;
}

}  // namespace lambent::detail
