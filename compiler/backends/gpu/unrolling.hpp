#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler::gpu {

// Unrolls further than LLVM would: fully where that moves a private array into registers, and by a few otherwise,
// because a loop's counter and branch take the same issue slots as its work. A #pragma of the user's has the last word.
void unroll_loops(llvm::Function& entry, PassRunner& passes);
// Only those that it unrolls fully, each to at most `limit` instructions.
void unroll_short_loops(llvm::Function& function, PassRunner& passes, unsigned limit);

}  // namespace lambent::compiler::gpu
