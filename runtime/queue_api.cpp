// The members of lambent::queue and lambent::event.
#include "access.hpp"
#include "queue.hpp"
#include "replay/recording.hpp"
#include "shutdown.hpp"
#include "support/failure.hpp"

namespace lambent {
namespace {

std::shared_ptr<detail::Queue> open_queue(const device& device, bool with_profiling, std::source_location where) {
  const detail::CallSite site(where);
  auto state =
      std::make_shared<detail::Queue>(detail::access::state(device), detail::access::is_named(device), with_profiling);
  detail::finish_at_exit(state);
  return state;
}

}  // namespace

queue::queue(const lambent::device& device, std::source_location where) : state_(open_queue(device, false, where)) {}

queue::queue(const lambent::device& device, profiling_t, std::source_location where)
    : state_(open_queue(device, true, where)) {}

device queue::device() const { return detail::access::make_device(state_->device, state_->device_named); }

void queue::wait(std::source_location where) const {
  const detail::CallSite site(where);
  detail::refuse_while_recording("queue::wait");
  state_->await_host_side();
  state_->finish();
}

void queue::wait_for(const event& earlier, std::source_location where) const {
  const detail::CallSite site(where);
  state_->order_after(detail::access::mark(earlier));
}

queue_stats queue::stats() const { return state_->meter.stats(); }

void* queue::native() const { return state_->expose_stream(); }

queue& default_queue(std::source_location where) {
  static queue& shared = *new queue(device::best(where), where);  // never destroyed, so usable after main
  return shared;
}

void event::wait(std::source_location where) const {
  const detail::CallSite site(where);
  detail::refuse_while_recording("waiting for an event");
  detail::access::mark(*this).wait();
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
