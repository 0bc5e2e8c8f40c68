// Hands a prepared call to its device, and accounts for it.
#pragma once

#include "queue/queue.hpp"

namespace lambent::detail {

// Null where the host runs the call. Otherwise builds the kernel if need be, and checks the group against it.
LoadedKernel* kernel_for(const KernelCall& call, Queue& queue);

// Only gives it to a stream of the queue's device.
std::shared_ptr<Timing> submit(Queue& queue, Stream& stream, LoadedKernel& kernel, const KernelCall& given, bool timed);

// Without a kernel, runs the call to its end on this thread.
std::shared_ptr<Timing> dispatch(Queue& queue, LoadedKernel* kernel, const KernelCall& call);

}  // namespace lambent::detail
