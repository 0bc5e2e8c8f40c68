#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler::cpu {

// Turns a dry run's item into a detail::dry_run_function of that name.
llvm::Function& make_dry_run_loops(Kernel& kernel, llvm::StringRef name);

}  // namespace lambent::compiler::cpu
