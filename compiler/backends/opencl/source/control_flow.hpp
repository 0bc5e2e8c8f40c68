#pragma once

#include "backends/opencl/source/statement.hpp"
#include "backends/opencl/source/value_writer.hpp"

namespace lambent::compiler::opencl {

// Writes a function's body as nested if, switch and loop statements, with its variables not yet declared. A branch is
// a `goto` only where falling through, `break`, `continue` and `return` all lead elsewhere.
Statements write_control_flow(llvm::Function& function, ValueWriter& values, Names& names);

}  // namespace lambent::compiler::opencl
