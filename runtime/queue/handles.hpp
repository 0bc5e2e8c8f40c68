// Converts between the public handles and the runtime's objects.
#pragma once

#include "queue/queue.hpp"

#include <lambent/compile.hpp>
#include <lambent/device.hpp>
#include <lambent/event.hpp>
#include <lambent/graph.hpp>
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
    made.task_ = std::move(mark.task);
    made.timing_ = std::move(timing);
    return made;
  }
  static Mark mark(const event& handle) { return {handle.queue_, handle.ticket_, handle.task_}; }
  static const std::shared_ptr<Timing>& timing(const event& handle) { return handle.timing_; }

  static graph make_graph(std::shared_ptr<Graph> state) { return graph(std::move(state)); }

  static kernel_info make_kernel_info(const KernelFacts& facts, int required_group_size) {
    kernel_info made;
    made.source_ = facts.source;
    made.max_group_size_ = static_cast<int>(facts.max_group_size);
    made.preferred_group_multiple_ = facts.preferred_group_multiple;
    made.required_group_size_ = required_group_size;
    made.local_bytes_ = facts.local_bytes;
    made.private_bytes_ = facts.private_bytes;
    made.compile_time_ = std::chrono::duration<double>(facts.compile_seconds);
    return made;
  }
};

}  // namespace lambent::detail
