#pragma once

#include "kernel/kernel.hpp"

namespace lambent::compiler::cpu {

// Turns the watched variant of a checked kernel into one detail::watched_function, with no builtins left. Returns its
// check_plan::watched_local_bytes.
std::uint64_t make_watched_item(Kernel& kernel, llvm::StringRef name);

}  // namespace lambent::compiler::cpu
