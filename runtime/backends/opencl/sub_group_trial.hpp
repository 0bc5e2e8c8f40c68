#pragma once

#include "backends/opencl/dialect.hpp"
#include "backends/opencl/driver.hpp"

namespace lambent::detail::opencl {

// Whether the dialect's sub-groups build on this device, and turn out to be runs of 32 consecutive items. OpenCL leaves
// to the driver which items it puts together.
bool passes_sub_group_trial(const Context& context, const Dialect& dialect);

}  // namespace lambent::detail::opencl
