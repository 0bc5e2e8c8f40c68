// Cuts a launch whose host arrays do not fit the device at once into chunks: parts that take turns in the same memory.
#pragma once

#include "placement/placement.hpp"

namespace lambent::detail {

// The arrays that stay on the device throughout are left to `placement`. Throws out_of_memory if the launch cannot be
// cut.
std::unique_ptr<Parts> cut_into_chunks(Queue& queue, const HostRegions& regions, Placement& placement);

}  // namespace lambent::detail
