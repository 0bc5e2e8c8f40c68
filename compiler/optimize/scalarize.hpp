#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Breaks vectors and small block copies into scalars. The vectors were chosen for the host, by its ABI or by a library;
// each back end forms its own, across items.
void scalarize(llvm::Function& function, PassRunner& passes, unsigned max_pieces = 32);

}  // namespace lambent::compiler
