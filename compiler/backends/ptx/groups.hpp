#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler::ptx {

// Returns detail::ptx_code::moved_local_bytes.
std::uint64_t move_locals_to_shared_memory(llvm::Module& module);

// Turns the item's builtins into barriers and warp instructions.
void lower_groups(Kernel& kernel);

}  // namespace lambent::compiler::ptx
