// Whether the default queue runs some work on its GPU or on `cpu`. It stays on `cpu` until the time lost there equals
// the price of the copies, and then moves. That is within twice the best that hindsight could choose.
#pragma once

#include "choice/work.hpp"
#include "queue/queue.hpp"

namespace lambent::detail {

// Buffers and work-groups are made for the GPU, and checks on `cpu` are far slower.
bool is_open_to_choice(const kernel_descriptor& descriptor);
// The same, if the queue has an alternative that can run the kernel.
bool may_choose_for(const kernel_descriptor& descriptor, const Queue& queue);

// The queue must have an alternative. If the result is that, the queue's earlier work is done.
Queue& choose_for(const Work& work, Queue& queue, const void* return_address);
// For arguments that have only estimates of their sizes.
Queue& choose_without_sizes(Queue& queue);

}  // namespace lambent::detail
