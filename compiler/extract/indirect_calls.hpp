#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// Turns a call whose callee is one of a known few, chosen by a condition or from a constant table as in std::visit,
// into tests and direct calls. Returns whether it found any.
bool resolve_indirect_calls(llvm::Function& function);

// Once calls are direct, a function's address serves only to be compared. Replaces each by a distinct small number.
void number_function_addresses(llvm::Module& module);

}  // namespace lambent::compiler
