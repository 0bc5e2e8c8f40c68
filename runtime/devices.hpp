// Finds devices. A back end is started only when a choice needs it.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

InlineDevice& host_device();

// device::best(), or another of its kind in turn, unless LAMBENT_DEVICE gives numbers.
device best_device_for(int rank_on_node);

}  // namespace lambent::detail
