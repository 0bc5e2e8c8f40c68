#include "frontend/used_declarations.hpp"

#include "frontend/openmp/code.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace lambent::compiler::frontend {
namespace {

using namespace clang;

// RecursiveASTVisitor would do as well, but takes longer to compile than the rest of the front end.
class Walker {
 public:
  explicit Walker(FunctionFilter is_followed) : is_followed_(is_followed) {}

  UsedDeclarations walk(const FunctionDecl& entry) {
    const SourceManager& sources = entry.getASTContext().getSourceManager();
    used_.functions.insert(&entry);
    for (std::size_t next = 0; next < used_.functions.size(); ++next) {
      const FunctionDecl* function = used_.functions[next];
      if (!used_.first_user_function && next > 0 &&
          (!sources.isInSystemHeader(function->getLocation()) ||
           openmp::is_generated(function->getLocation(), sources)))
        used_.first_user_function = function;
      visit_function(*function);
    }
    if (used_.functions.size() > 1) used_.body = used_.functions[1];
    return std::move(used_);
  }

 private:
  void visit_function(const FunctionDecl& function) {
    statements_.push_back(function.getBody());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
      for (const CXXCtorInitializer* initializer : constructor->inits()) statements_.push_back(initializer->getInit());
      use(constructor->getParent()->getDestructor());
    }
    while (!statements_.empty())
      if (const Stmt* statement = statements_.pop_back_val()) visit(*statement);
  }

  void visit(const Stmt& statement) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) use(name->getDecl());
    if (const auto* member = dyn_cast<MemberExpr>(&statement)) use(member->getMemberDecl());
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&statement)) use(construction->getConstructor());
    if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&statement)) use(inherited->getConstructor());
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&statement)) statements_.push_back(argument->getExpr());
    if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(&statement))
      statements_.push_back(initializer->getExpr());
    llvm::append_range(statements_, statement.children());
  }

  void use(const Decl* declaration) {
    if (const auto* function = dyn_cast_or_null<FunctionDecl>(declaration)) {
      const FunctionDecl* definition = function->getDefinition();
      if (definition && (!is_followed_ || is_followed_(*definition))) used_.functions.insert(definition);
      if (!definition && !function->isTemplated() && !function->isImplicit()) used_.undefined.insert(function);
    }
    if (const auto* binding = dyn_cast_or_null<BindingDecl>(declaration)) statements_.push_back(binding->getBinding());
    const auto* variable = dyn_cast_or_null<VarDecl>(declaration);
    if (!variable || variable->isTemplated() || variable->getType()->isDependentType()) return;
    if (variable->hasGlobalStorage()) used_.globals.insert(variable->getMostRecentDecl());
    // Clang replaces a reference to a global by the global.
    if (variable->getType()->isReferenceType() && references_.insert(variable).second)
      statements_.push_back(variable->getAnyInitializer());
  }

  UsedDeclarations used_;
  FunctionFilter is_followed_;
  llvm::SmallPtrSet<const VarDecl*, 16> references_;
  llvm::SmallVector<const Stmt*> statements_;
};

}  // namespace

UsedDeclarations find_used_declarations(const FunctionDecl& entry, FunctionFilter is_followed) {
  return Walker(is_followed).walk(entry);
}

}  // namespace lambent::compiler::frontend
