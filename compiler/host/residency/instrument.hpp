// Puts into the host's optimised code the checks that let arrays stay on a device. docs/internals/residency.md explains
// the scheme.
#pragma once

#include <llvm/IR/Module.h>

namespace lambent::compiler {

void instrument_for_residency(llvm::Module& host);

}  // namespace lambent::compiler
