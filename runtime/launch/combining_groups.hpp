// Launches a kernel's combining code on a device with work-groups: see detail/updates.hpp.
#pragma once

#include "queue/queue.hpp"

namespace lambent::detail {

// The number of groups follows from the device and the items alone, so each run folds a variable in the same order.
std::shared_ptr<Timing> launch_combining_groups(Queue& queue, Stream& stream, LoadedKernel& kernel,
                                                const KernelCall& call, bool timed);

}  // namespace lambent::detail
