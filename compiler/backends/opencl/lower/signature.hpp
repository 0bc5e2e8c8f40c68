#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace lambent::compiler::opencl {

struct ConstantTables {
  std::vector<unsigned char> bytes;
  std::vector<std::uint64_t> offsets;  // of each table in `bytes`
};

struct LocalVariable {
  std::optional<std::uint64_t> bytes;  // empty for the dynamic one
  llvm::Align alignment;
};

// Replaces `item` with a function whose pointer parameters are global, each cast at once to address space 0, and which
// takes the address of every constant table as a further parameter. OpenCL's own constant memory may be only 64 KiB,
// and would be one more space for a pointer to point into. The address of each local follows, as a local pointer.
llvm::Function& make_global_signature(llvm::Function& item, ConstantTables& tables, std::vector<LocalVariable>& locals);

}  // namespace lambent::compiler::opencl
