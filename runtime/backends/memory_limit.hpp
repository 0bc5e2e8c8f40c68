// LAMBENT_MEMORY_LIMIT, which makes every accelerator seem smaller.
#pragma once

#include <lambent/device.hpp>

#include <optional>

namespace lambent::detail {

// In bytes. Throws usage_error for a value that is no size.
std::optional<std::size_t> memory_limit();

device_info within_memory_limit(device_info info);

}  // namespace lambent::detail
