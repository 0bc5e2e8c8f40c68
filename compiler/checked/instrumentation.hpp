// The calls through which the runtime follows a checked kernel on the CPU. lambent/detail/checks.hpp declares them.
#pragma once

#include "checked/bounds.hpp"

namespace lambent::compiler {

// Puts a call before each of `accesses` and each barrier, and after each operation that orders memory.
void add_instrumentation(llvm::Function& item, llvm::ArrayRef<CheckedAccess> accesses, CheckedSites& sites);

void remove_instrumentation(llvm::Function& item);

}  // namespace lambent::compiler
