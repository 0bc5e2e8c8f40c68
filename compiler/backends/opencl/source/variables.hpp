#pragma once

#include "backends/opencl/source/c_types.hpp"
#include "backends/opencl/source/folding.hpp"
#include "backends/opencl/source/names.hpp"

namespace lambent::compiler::opencl {

struct Variables {
  llvm::DenseMap<const llvm::Value*, std::string> names;  // of parameters, allocas, and values that are not folded
  llvm::StringMap<CType> locals;                          // those that statements assign
};

// Gives a variable to every value that needs one. A phi shares its variable with the values that flow into it wherever
// their lives do not overlap, which turns `next = sum + x; sum = next;` into `sum += x;`.
Variables assign_variables(const llvm::Function& function, const Folded& folded, const CTypes& types, Names& names);

}  // namespace lambent::compiler::opencl
