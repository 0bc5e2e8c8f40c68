#pragma once

#include "backends/opencl/source/c_types.hpp"
#include "backends/opencl/source/statement.hpp"

#include <llvm/ADT/StringMap.h>

namespace lambent::compiler::opencl {

// Declares each variable in the innermost block that holds all its uses, with its first assignment where it can.
// A value carried round a loop is always assigned before the loop too, so its variable is never declared inside.
void declare_variables(Statements& body, const llvm::StringMap<CType>& variables);

}  // namespace lambent::compiler::opencl
