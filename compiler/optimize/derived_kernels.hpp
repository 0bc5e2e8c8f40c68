// The first steps in making another form of an optimised kernel.
#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// A copy of the kernel with more arrays after its own, and more 64-bit values after its own.
Kernel with_more_parameters(const Kernel& kernel, llvm::ArrayRef<std::string> arrays,
                            llvm::ArrayRef<std::string> values);

// Gives a kernel over a plain range a new item, over work-groups, with the same parameters. The old one stays in the
// module. Returns the new one's only instruction.
llvm::Instruction* start_over_groups(Kernel& kernel, unsigned dimensions);

}  // namespace lambent::compiler
