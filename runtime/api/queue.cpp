// The members of lambent::queue and lambent::event.
#include "queue/queue.hpp"
#include "backends/registry.hpp"
#include "backends/targets.hpp"
#include "multi_device/multi_device.hpp"
#include "queue/exit.hpp"
#include "queue/handles.hpp"
#include "replay/recording.hpp"
#include "residency/table.hpp"
#include "support/failure.hpp"

#include <algorithm>

namespace lambent {
namespace {

std::shared_ptr<detail::Queue> open_queue(const device& device, bool with_profiling, std::source_location where) {
  const detail::CallSite site(where);
  auto state =
      std::make_shared<detail::Queue>(detail::access::state(device), detail::access::is_named(device), with_profiling);
  detail::finish_at_exit(state);
  return state;
}

std::shared_ptr<detail::Queue> open_queue(std::span<const device> devices, bool with_profiling,
                                          std::source_location where) {
  const detail::CallSite site(where);
  if (devices.empty()) detail::fail<usage_error>("a queue needs a device, and this list is empty");
  std::vector<std::shared_ptr<detail::Queue>> helpers;
  for (const device& each : devices.subspan(1)) {
    if (std::ranges::count(devices, each) > 1) detail::fail<usage_error>("{} is in this queue's list twice", each.id());
    helpers.push_back(open_queue(each, with_profiling, where));
  }
  std::shared_ptr<detail::Queue> first = open_queue(devices.front(), with_profiling, where);
  if (!helpers.empty()) first->multi_device = std::make_shared<detail::MultiDevice>(std::move(helpers));
  return first;
}

// Never destroyed, so usable after main.
queue& open_default_queue(std::source_location where) {
  const detail::CallSite site(where);
  const device best = device::best(where);
  auto opened = std::make_unique<queue>(best, where);
  if (!detail::access::is_named(best) && best.info().is_gpu && detail::every_file_targets(backend::cpu)) {
    detail::Device& cpu = *detail::discovered(backend::cpu).devices.front();
    detail::access::state(*opened).alternative =
        std::make_unique<queue>(detail::access::make_device(cpu, false), where);
  }
  return *opened.release();
}

}  // namespace

queue::queue(const lambent::device& device, std::source_location where) : state_(open_queue(device, false, where)) {}

queue::queue(const lambent::device& device, profiling_t, std::source_location where)
    : state_(open_queue(device, true, where)) {}

queue::queue(const std::vector<lambent::device>& devices, std::source_location where)
    : state_(open_queue(devices, false, where)) {}

queue::queue(const std::vector<lambent::device>& devices, profiling_t, std::source_location where)
    : state_(open_queue(devices, true, where)) {}

queue::queue(std::initializer_list<lambent::device> devices, std::source_location where)
    : state_(open_queue(std::span(devices), false, where)) {}

queue::queue(const queue& other) noexcept = default;

queue& queue::operator=(const queue& other) noexcept {
  const detail::CallSite site({});
  if (this != &other) state_ = other.state_;
  return *this;
}

queue::~queue() {
  const detail::CallSite site({});
  state_.reset();
}

std::vector<device> queue::devices() const {
  std::vector<lambent::device> all{device()};
  if (state_->multi_device == nullptr) return all;
  for (const auto& helper : state_->multi_device->helpers)
    all.push_back(detail::access::make_device(helper->device, helper->device_named));
  return all;
}

std::vector<double> queue::shares() const {
  return state_->multi_device != nullptr ? state_->multi_device->last_shares() : std::vector{1.0};
}

device queue::device() const { return detail::access::make_device(state_->device, state_->device_named); }

void queue::wait(std::source_location where) const {
  const detail::CallSite site(where);
  detail::refuse_while_recording("queue::wait");
  detail::salvaging([&] {
    state_->await_host_side();
    state_->finish();
  });
}

void queue::wait_for(const event& earlier, std::source_location where) const {
  const detail::CallSite site(where);
  state_->order_after(detail::access::mark(earlier));
}

queue_stats queue::stats() const {
  const detail::CallSite site({});
  queue_stats own = state_->accounting.stats();
  if (state_->alternative != nullptr) {
    const queue_stats on_cpu = state_->alternative->stats();
    own.launches += on_cpu.launches;
    own.kernel_time += on_cpu.kernel_time;
  }
  return state_->multi_device != nullptr ? state_->multi_device->add_stats_to(own) : own;
}

void* queue::native() const { return state_->expose_stream(); }

queue& default_queue(std::source_location where) {
  static queue& shared = open_default_queue(where);
  return shared;
}

event::event() noexcept = default;
event::event(const event& other) noexcept = default;
event::event(event&& other) noexcept = default;

event& event::operator=(const event& other) noexcept { return *this = event(other); }

event& event::operator=(event&& other) noexcept {
  const detail::CallSite site({});
  queue_ = std::move(other.queue_);
  ticket_ = other.ticket_;
  task_ = std::move(other.task_);
  timing_ = std::move(other.timing_);
  return *this;
}

event::~event() {
  const detail::CallSite site({});
  timing_.reset();
  task_.reset();
  queue_.reset();
}

void event::wait(std::source_location where) const {
  const detail::CallSite site(where);
  detail::refuse_while_recording("waiting for an event");
  detail::salvaging([&] { detail::access::mark(*this).wait(); });
}

bool event::ready(std::source_location where) const {
  const detail::CallSite site(where);
  return detail::access::mark(*this).passed();
}

std::chrono::duration<double> event::elapsed(std::source_location where) const {
  const detail::CallSite site(where);
  wait(where);
  if (queue_ == nullptr || !queue_->profiling) {
    detail::fail<usage_error>(
        "this event has no elapsed time; it must come from a queue made with lambent::queue(device, "
        "lambent::profiling)");
  }
  return std::chrono::duration<double>(timing_ != nullptr ? timing_->wait_for_seconds() : 0.0);
}

}  // namespace lambent
