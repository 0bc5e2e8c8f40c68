// Runs a checked kernel one item at a time on the calling thread, and follows all that the items share.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

// Throws kernel_error for a race, a read of unset local memory, or a barrier that only part of a group reaches. Other
// faults are left in the call's record.
void run_instrumented(const KernelCall& call, const Device& device);

}  // namespace lambent::detail
