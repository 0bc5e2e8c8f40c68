#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::ptx {

// Tensor cores take narrow elements in words, which C++ fills by shifts. This picks a word's bytes from their sources
// with prmt instead, or converts two floats at once. It needs sm_80, and comes after merge_accesses.
void simplify_packing(llvm::Function& entry);

}  // namespace lambent::compiler::ptx
