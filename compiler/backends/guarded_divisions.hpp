// LLVM 19's loop vectoriser miscompiles a division that runs under a condition and yields an address, as in
// `if (c[i]) y[i] = x[p % n]`: it divides only if the condition holds in the first lane. Little is lost by keeping it
// from such loops, since it divides lane by lane anyway.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lambent::compiler {

// Whether an integer division that could trap is anywhere but at the function's start.
bool has_guarded_division(const llvm::Function& function);

// Whether only some of the loop's steps make one.
bool has_guarded_division(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

}  // namespace lambent::compiler
