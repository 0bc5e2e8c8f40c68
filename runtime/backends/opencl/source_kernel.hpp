// The launch of a hand-written OpenCL kernel.
#pragma once

#include "backends/opencl/kernel.hpp"
#include "backends/program.hpp"

namespace lambent::detail::opencl {

std::shared_ptr<LoadedKernel> adopt_source_kernel(const Context& context, const device_info& device,
                                                  Capabilities capabilities, Owned<cl_kernel> kernel,
                                                  std::vector<PlacedParameter> parameters);

}  // namespace lambent::detail::opencl
