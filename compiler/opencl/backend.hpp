// The OpenCL back end: a kernel as OpenCL C 1.2 source that a person can read.
#pragma once

#include "kernel/kernel.hpp"

#include <llvm/Support/Error.h>

namespace lambent::compiler::opencl {

// See detail::opencl_code.
struct Code {
  std::string text;
  std::vector<unsigned char> constants;
  std::uint32_t features = 0;
};

// Any kernel that keeps the contract in kernel.hpp translates, so an error here is a fault of Lambent's.
llvm::Expected<Code> generate(const Kernel& kernel);

}  // namespace lambent::compiler::opencl
