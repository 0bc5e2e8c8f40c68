// An in-order OpenCL command queue.
#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/driver.hpp"

#include <memory>

namespace lambent::detail::opencl {

std::unique_ptr<Stream> open_stream(const Context& context, bool can_time, bool is_in_host_memory);

}  // namespace lambent::detail::opencl
