#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Without mask registers, LLVM packs a vector of flags into 128 bits whenever it leaves a block, and unpacks it at each
// use. This carries it across at the width of a register instead. The optimiser would undo that, so it comes last.
void widen_masks_between_blocks(llvm::Function& function, unsigned register_bits);

}  // namespace lambent::compiler::cpu
