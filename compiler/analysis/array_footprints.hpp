#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// Fills in ArrayParameter::sites, and the footprint of each array whose every access is known to be in it. With these a
// launch can move only what it touches, run in parts, or check the bounds of all items at once.
void find_array_footprints(Kernel& kernel);

}  // namespace lambent::compiler
