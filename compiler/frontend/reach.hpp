#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/SetVector.h>

namespace lambent::compiler::frontend {

// What a kernel's entry may use, found by following every function that its source names.
struct Reach {
  llvm::SetVector<const clang::VarDecl*> globals;
  const clang::FunctionDecl* body = nullptr;  // the call operator
  // The first function of the user's that it calls: their lambda, even where an algorithm has wrapped it.
  const clang::FunctionDecl* first_user_function = nullptr;
};

Reach find_reach(const clang::FunctionDecl& entry);

}  // namespace lambent::compiler::frontend
