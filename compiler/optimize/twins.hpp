// LLVM saves computing `y * n` again after a loop that may not run: it computes it on the other path too, and chooses
// with a phi. That hides the index from every analysis of addresses, so this computes it once where the paths meet.
#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler {

void merge_twin_computations(llvm::Function& item, PassRunner& passes);

}  // namespace lambent::compiler
