// Hand-written OpenCL C, built by the driver.
#pragma once

#include "backends/opencl/kernel.hpp"
#include "backends/program.hpp"

namespace lambent::detail::opencl {

std::shared_ptr<Program> build_source(const Context& context, Device& device, Capabilities capabilities,
                                      ProgramSource source);

}  // namespace lambent::detail::opencl
