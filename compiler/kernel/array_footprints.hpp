#pragma once

#include "kernel/kernel.hpp"

namespace lambent::compiler {

// Fills in ArrayParameter::footprint, for the arrays whose every access is known to be in them. With it a launch can
// run some items while the data of others is still on its way, or check the bounds of all items at once.
void find_array_footprints(Kernel& kernel);

}  // namespace lambent::compiler
