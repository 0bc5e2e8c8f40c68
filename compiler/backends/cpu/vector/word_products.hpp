#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Hashes, random numbers and modular arithmetic multiply two 32-bit words, and take a word of the product. For x86,
// LLVM would spread the lanes over twice the registers and back, and often multiply all 64 bits. This keeps them in
// place, with one product of the even lanes and one of the odd. The optimiser would undo that, so it comes last.
void multiply_words_in_place(llvm::Function& function);

}  // namespace lambent::compiler::cpu
