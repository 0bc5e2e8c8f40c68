// glibc's vector maths, libmvec, which is within 4 ULP. LLVM's own table has few of its functions and none for AVX-512.
#pragma once

#include <llvm/IR/Instructions.h>

namespace lambent::compiler::cpu {

bool has_vector_math(const llvm::Instruction& instruction);

// The version of such a call for `lanes` that fill 128, 256 or 512 bits.
llvm::Function& declare_vector_math(llvm::CallInst& call, unsigned lanes);

// Tells LLVM's loop vectoriser of the versions up to `vector_bits` wide.
void offer_vector_math(llvm::Function& function, unsigned vector_bits);

// Removes the offers from the calls that stayed scalar.
void withdraw_vector_math(llvm::Function& function);

}  // namespace lambent::compiler::cpu
