#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler::cpu {

// Turns the instrumented variant of a checked kernel into one detail::instrumented_function, with no builtins left.
// Returns its check_plan::instrumented_local_bytes.
std::uint64_t make_instrumented_item(Kernel& kernel, llvm::StringRef name);

}  // namespace lambent::compiler::cpu
