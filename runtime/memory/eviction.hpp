// Makes room on a full device by moving idle buffers back to the host.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

class Buffer;

// A buffer is listed from its first copy on a device until it dies.
void list_for_eviction(Buffer& buffer);
void unlist_for_eviction(Buffer& buffer);

// Gives the device's pool the blocks of the buffers that were used longest ago, until they make up `bytes`. Returns
// whether there was any. The caller may hold the locks of other buffers, which then stay.
bool evict_buffers(const Accelerator& device, std::size_t bytes);

}  // namespace lambent::detail
