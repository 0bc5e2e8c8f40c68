#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/SetVector.h>

namespace lambent::compiler::frontend {

// What a kernel's entry may use, found by following every function that its source names.
struct UsedDeclarations {
  llvm::SetVector<const clang::VarDecl*> globals;
  llvm::SetVector<const clang::FunctionDecl*> functions;
  llvm::SetVector<const clang::FunctionDecl*> undefined;  // in this file
  const clang::FunctionDecl* body = nullptr;              // the call operator
  // The first function of the user's that it calls: their lambda, even where an algorithm has wrapped it.
  const clang::FunctionDecl* first_user_function = nullptr;
};

using FunctionFilter = llvm::function_ref<bool(const clang::FunctionDecl&)>;
// With `is_followed`, only through the functions that it picks.
UsedDeclarations find_used_declarations(const clang::FunctionDecl& entry, FunctionFilter is_followed = {});

}  // namespace lambent::compiler::frontend
