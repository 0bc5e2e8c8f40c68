#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::opencl {

// Replaces struct and array values with their scalar members, so that the source needs no struct types. Only the pair
// that cmpxchg returns stays, and nothing but extractvalue uses it.
void split_aggregates(llvm::Function& function);

}  // namespace lambent::compiler::opencl
