#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// What `lambent show` prints above a kernel's code: its source line, and what it captures and does with each.
std::string summarize(const Interface& interface);

}  // namespace lambent::compiler
