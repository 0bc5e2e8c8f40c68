#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Tells the vectoriser of glibc's vector maths (libmvec, within 4 ULP) up to `vector_bits` wide. LLVM's own table has
// few of its functions and none for AVX-512.
void offer_vector_math(llvm::Function& function, unsigned vector_bits);

// Removes the offers from the calls that stayed scalar.
void withdraw_vector_math(llvm::Function& function);

}  // namespace lambent::compiler::cpu
