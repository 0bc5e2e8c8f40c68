// Says which array, and which line of the kernel, keep a launch from fitting its device.
#pragma once

#include "launch/chunk_plan.hpp"
#include "queue.hpp"

namespace lambent::detail {

[[noreturn]] void fail_as_too_large(Queue& queue, const Reach& reach, const ChunkPlan& plan);

}  // namespace lambent::detail
