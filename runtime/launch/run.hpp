// Runs a call whose arguments are bound, on one queue's own device.
#pragma once

#include "launch/arguments.hpp"
#include "queue.hpp"

#include <lambent/event.hpp>

namespace lambent::detail {

event run_call(Queue& queue, KernelCall& call, const Arguments& arguments);

// Nothing is known of the body, so it reaches buffers as any host code does.
event run_without_descriptor(Queue& queue, const KernelCall& call);

// For a caller who holds the buffers, and has made them ready at `addresses`. It waits for the end.
void run_with_buffers_ready(Queue& queue, KernelCall& call, const Arguments& arguments,
                            std::span<DeviceAddress> addresses);

// Whether run_call may return before the items have run.
bool returns_early(const Queue& queue, const kernel_descriptor& descriptor, const Arguments& arguments);

}  // namespace lambent::detail
