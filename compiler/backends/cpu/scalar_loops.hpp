// The loops that LLVM must not vectorise.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// An item's own loops that load from addresses which they have loaded. Such loops are usually short, and their gathers
// then cost more than they save.
void keep_indirect_loops_scalar(llvm::Function& item);

// Those with a guarded division, and those that carry an fmin or fmax which may meet a NaN: LLVM 22 crashes on some of
// these, and 19 takes none. Must directly precede the vectoriser, since other passes make new innermost loops.
void keep_hazardous_loops_scalar(llvm::Function& function);

}  // namespace lambent::compiler::cpu
