#pragma once

#include "kernel/diagnostics.hpp"
#include "kernel/kernel.hpp"

namespace lambent::compiler {

// Whether the parameters fit in the space that OpenCL guarantees.
bool fits_every_device(const Interface& interface);

// Reports an optimised kernel with more parameters or private memory than a GPU has.
void check_limits(const Kernel& kernel, Diagnostics& diagnostics);

}  // namespace lambent::compiler
