// The OpenCL back end: a kernel as OpenCL C 1.2 source that a person can read.
#pragma once

#include "ir/kernel.hpp"

#include <llvm/Support/Error.h>

namespace lambent::compiler::opencl {

// See detail::opencl_code.
struct Code {
  std::string text;
  std::vector<unsigned char> constants;
  std::uint32_t features = 0;
  std::uint32_t resident_items = 0;
  std::uint64_t item_bytes = 0;  // in the serial form
};

// What a work-item runs: an item, or as in variant_shape::serial_groups a group.
enum class Form { parallel, serial };

// Any kernel that keeps the contract in kernel.hpp translates, so an error here is a fault of Lambent's.
llvm::Expected<Code> generate(const Kernel& kernel, Form form = Form::parallel);

}  // namespace lambent::compiler::opencl
