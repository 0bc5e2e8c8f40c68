#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// For a plain range, writes the steps that tell a launch about how many operations an item makes.
void estimate_work(Kernel& kernel);

}  // namespace lambent::compiler
