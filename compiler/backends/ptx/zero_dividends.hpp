#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::ptx {

// The card's division of doubles leaves a dividend of 0 to its slow routine for rare cases, and simulations have wide
// regions of zeros. This takes those past the division. It must come late, or LLVM would undo the branch.
void skip_zero_dividends(llvm::Function& entry);

}  // namespace lambent::compiler::ptx
