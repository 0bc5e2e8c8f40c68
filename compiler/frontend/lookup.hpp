#pragma once

#include <clang/AST/ASTContext.h>

namespace lambent::compiler::frontend {

// Null if `scope` is, or has no such declaration.
template <class Found>
Found* find_in(const clang::DeclContext* scope, llvm::StringRef name) {
  if (!scope) return nullptr;
  return scope->lookup(&scope->getParentASTContext().Idents.get(name)).find_first<Found>();
}

}  // namespace lambent::compiler::frontend
