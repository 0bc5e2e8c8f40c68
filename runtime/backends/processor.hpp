// Describes the machine's own processor, for `cpu` and `host`.
#pragma once

#include <lambent/device.hpp>

namespace lambent::detail {

device_info describe_processor();

}  // namespace lambent::detail
