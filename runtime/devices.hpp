// Finds devices. A back end is started only when a choice needs it.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

InlineDevice& host_device();

}  // namespace lambent::detail
