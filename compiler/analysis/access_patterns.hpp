#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// Fills in Interface::patterns and may_conflict: see detail/patterns.hpp. It also lists the targets of the kernel's
// shared updates, which it numbers for updates/combining.hpp.
void find_access_patterns(Kernel& kernel);

// Only the patterns, for another form of such a kernel over a plain range.
AccessPatterns access_patterns_of(Kernel& kernel, llvm::ArrayRef<const llvm::Instruction*> ignored);

}  // namespace lambent::compiler
