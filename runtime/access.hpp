// Converts between the public handles and the runtime's objects.
#pragma once

#include "queue.hpp"

#include <lambent/device.hpp>
#include <lambent/event.hpp>
#include <lambent/queue.hpp>

#include <memory>
#include <utility>

namespace lambent::detail {

struct access {
  static device make_device(Device& state, bool named) { return {state, named}; }
  static Device& state(const device& handle) { return *handle.state_; }
  static bool is_named(const device& handle) { return handle.named_; }

  static Queue& state(const queue& handle) { return *handle.state_; }

  static event make_event(Mark mark, std::shared_ptr<Timing> timing = nullptr) {
    event made;
    made.queue_ = std::move(mark.queue);
    made.ticket_ = mark.ticket;
    made.timing_ = std::move(timing);
    return made;
  }
  static Mark mark(const event& handle) { return {handle.queue_, handle.ticket_}; }
};

}  // namespace lambent::detail
