// Checks an nd_range against the body, the device and the compiled kernel, before anything runs.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

// The layout has no dynamic local memory yet.
GroupLayout check_groups(const launch_request& request, const Extents& global, const Device& device);

void check_local_memory(std::uint64_t bytes, const Device& device);
void check_kernel_limit(const Extents& group, const KernelFacts& kernel, const Device& device);

}  // namespace lambent::detail
