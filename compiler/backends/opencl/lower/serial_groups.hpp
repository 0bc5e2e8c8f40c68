#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/IR/Instructions.h>

namespace lambent::compiler::opencl {

// Makes the item run a whole group, one item after another from barrier to barrier: see detail::serial_code. The
// parameters for its ids within the group become the group's extents. Returns the bytes that are kept for each item.
std::uint64_t serialize_group(Kernel& kernel, PassRunner& passes);

// For an array with a part for each item, whose number only the runtime knows, the size of a part.
std::optional<std::uint64_t> bytes_per_item(const llvm::AllocaInst& array);

}  // namespace lambent::compiler::opencl
