// Turns the `<` that ends a loop such as `for (j = i - r; j <= i + r; ++j)` into `!=`, where the loop cannot start
// beyond its end. Only then does its length, as LLVM computes it, not depend on `i`. Newer versions of LLVM shorten the
// test before the loop to `r >= 0`, and no longer see that themselves.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

void end_loops_at_equality(llvm::Function& item);

}  // namespace lambent::compiler
