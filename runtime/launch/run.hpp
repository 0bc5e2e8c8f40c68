// Runs a call whose arguments are bound, on one queue's own device.
#pragma once

#include "binding/arguments.hpp"
#include "queue/queue.hpp"

#include <lambent/event.hpp>

namespace lambent::detail {

// With `held_at`, the caller has the launch's turn and holds its buffers, which it has made ready at those addresses.
event run_launch(Queue& queue, KernelCall& call, const Arguments& arguments,
                 std::optional<std::span<const DeviceAddress>> held_at = {});

// For a body that was compiled without the plugin.
event run_without_descriptor(Queue& queue, const KernelCall& call);

// Whether run_launch may return before the items have run.
bool returns_early(const Queue& queue, const kernel_descriptor& descriptor, const Arguments& arguments);

}  // namespace lambent::detail
