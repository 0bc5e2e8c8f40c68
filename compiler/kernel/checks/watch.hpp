// The calls through which the runtime watches a checked kernel on the CPU. lambent/detail/checks.hpp declares them.
#pragma once

#include "kernel/checks/bounds.hpp"

namespace lambent::compiler {

// Puts a call before each of `accesses` and each barrier, and after each operation that orders memory.
void add_watch_calls(llvm::Function& item, llvm::ArrayRef<CheckedAccess> accesses, CheckedSites& sites);

void remove_watch_calls(llvm::Function& item);

}  // namespace lambent::compiler
