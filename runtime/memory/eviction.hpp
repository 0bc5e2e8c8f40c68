// Makes room on a full device by moving idle buffers back to the host.
#pragma once

namespace lambent::detail {

class Buffer;

// A buffer is listed from its first copy on a device until it dies.
void list_for_eviction(Buffer& buffer);
void unlist_for_eviction(Buffer& buffer);

}  // namespace lambent::detail
