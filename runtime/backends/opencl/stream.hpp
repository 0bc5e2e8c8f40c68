// An in-order OpenCL command queue.
#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/driver.hpp"

#include <memory>

namespace lambent::detail::opencl {

std::unique_ptr<Stream> open_stream(const Context& context, bool can_time);

}  // namespace lambent::detail::opencl
