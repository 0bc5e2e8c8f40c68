#pragma once

#include "generate/code_generator.hpp"

namespace lambent::compiler {

// Adds a detail::kernel_descriptor, and all that it points to, to the module of `entry`. It is shared between object
// files just as the entry is.
llvm::GlobalVariable& emit_descriptor(llvm::Function& entry, const CompiledKernel& kernel);

}  // namespace lambent::compiler
