// What a launch checks before it looks at the body.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

Extents check_range(const launch_request& request);

// Without a descriptor `host` stands in for the device, unless that was `named`.
void check_descriptor(const kernel_descriptor* descriptor, const Device& device, bool named);

}  // namespace lambent::detail
