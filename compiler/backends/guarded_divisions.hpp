// LLVM 19's loop vectoriser miscompiles a division that runs under a condition and yields an address, as in
// `if (c[i]) y[i] = x[p % n]`: it divides only if the condition holds in the first lane. Little is lost by keeping it
// from such loops, since it divides lane by lane anyway.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// Whether an integer division that could trap is anywhere but at the function's start.
bool has_guarded_division(const llvm::Function& function);

// Must directly precede the vectoriser, since other passes make new innermost loops.
void keep_loops_with_guarded_divisions_scalar(llvm::Function& function);

}  // namespace lambent::compiler
