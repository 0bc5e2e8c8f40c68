// Says which array, and which line of the kernel, keep a launch from fitting its device.
#pragma once

#include "placement/chunk_plan.hpp"
#include "queue/queue.hpp"

namespace lambent::detail {

[[noreturn]] void fail_for_lack_of_room(Queue& queue, const HostRegions& regions, const ChunkPlan& plan);

}  // namespace lambent::detail
