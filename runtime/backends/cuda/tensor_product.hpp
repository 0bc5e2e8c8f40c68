// Launches matmul's kernel for tensor cores. It takes the call of the plain range, and lays out its own groups.
#pragma once

#include "backends/cuda/kernel.hpp"

namespace lambent::detail::cuda {

std::unique_ptr<LoadedKernel> load_tensor_product(const Context& context, const device_info& device,
                                                  const kernel_descriptor& descriptor, const kernel_variant& variant);

}  // namespace lambent::detail::cuda
