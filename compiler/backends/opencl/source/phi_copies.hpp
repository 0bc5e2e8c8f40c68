#pragma once

#include "backends/opencl/source/statement.hpp"
#include "backends/opencl/source/value_writer.hpp"

namespace lambent::compiler::opencl {

// The assignments that give the phis of `to` their values on the way from `from`. Phis take their values all at once,
// so no variable is overwritten while another assignment still reads it; a temporary breaks each cycle.
Statements write_phi_copies(const llvm::BasicBlock& from, const llvm::BasicBlock& to, ValueWriter& values,
                            Names& names);

}  // namespace lambent::compiler::opencl
