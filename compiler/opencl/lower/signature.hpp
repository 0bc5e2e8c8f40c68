#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace lambent::compiler::opencl {

struct ConstantTables {
  std::vector<unsigned char> bytes;
  std::vector<std::uint64_t> offsets;  // of each table in `bytes`
};

// Replaces `item` with a function whose pointer parameters are global, each cast at once to address space 0, and which
// takes the address of every constant table as a further parameter. OpenCL's own constant memory may be only 64 KiB,
// and would be one more space for a pointer to point into.
llvm::Function& make_global_signature(llvm::Function& item, ConstantTables& tables);

}  // namespace lambent::compiler::opencl
