#pragma once

#include "backends/opencl/backend.hpp"
#include "backends/opencl/lower/signature.hpp"

namespace lambent::compiler::opencl {

// Writes a lowered item function as OpenCL C, followed by the kernel that calls it, whose parameters are those that
// detail::opencl_code or serial_code lists.
Code write_program(llvm::Function& item, const Interface& interface, Form form, ConstantTables tables,
                   llvm::ArrayRef<LocalVariable> locals);

}  // namespace lambent::compiler::opencl
