// Makes room on a full device by moving idle data back to the host.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

namespace lambent::detail {

class Accelerator;
class Buffer;

// A buffer is listed from its first copy on a device until it dies.
void list_for_eviction(Buffer& buffer);
void unlist_for_eviction(Buffer& buffer);

// By the clock of the device's pool at its last use. Each function evicts one thing, and returns the bytes freed.
using EvictionOrder = std::multimap<std::uint64_t, std::function<std::size_t()>>;

// For the host arrays that stay on devices.
void evict_also(void (*list_idle)(const Accelerator& device, EvictionOrder& order));

}  // namespace lambent::detail
