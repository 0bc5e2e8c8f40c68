#pragma once

#include "kernel/diagnostics.hpp"
#include "kernel/kernel.hpp"

namespace lambent::compiler {

// Whether the parameters fit in the space that OpenCL guarantees.
bool fits_every_device(const Interface& interface);

// Notes the private and local memory of an optimised kernel in its interface.
void measure_memory(Kernel& kernel);

// Reports a measured kernel with more parameters or private memory than a GPU has.
void check_limits(const Kernel& kernel, Diagnostics& diagnostics);

}  // namespace lambent::compiler
