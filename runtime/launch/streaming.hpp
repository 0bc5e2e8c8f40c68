// Runs a launch whose host arrays do not fit the device at once, in chunks of its first dimension. While one chunk
// runs, the data of the next goes to the device and the results of the last come back.
#pragma once

#include "launch/staging.hpp"

namespace lambent::detail {

// Leaves to `staging` only the downloads of what has stayed on the device. If the launch cannot be cut, it throws
// out_of_memory before any item runs. `addresses` are the call's.
std::shared_ptr<Timing> run_streamed(Queue& queue, LoadedKernel& kernel, const Reach& reach, Staging& staging,
                                     std::span<DeviceAddress> addresses);

}  // namespace lambent::detail
