// Cuts a launch whose host arrays are large, and all on the device at once, so that its copies overlap the kernel.
#pragma once

#include "placement/parts.hpp"

namespace lambent::detail {

// The parts take over `copies`. Null where the launch is small, or the footprints leave little to overlap.
std::unique_ptr<Parts> cut_to_overlap_copies(Queue& queue, const HostRegions& regions, HostCopies& copies);

}  // namespace lambent::detail
