#include "frontend/algorithms.hpp"

#include "frontend/used_declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSwitch.h>

namespace lambent::compiler::frontend {
namespace {

using namespace clang;

bool lies_in_namespace(const DeclContext* scope, StringRef name) {
  for (; scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope); space && space->getName() == name) return true;
  return false;
}

// Of the algorithms' members and parameters.
StringRef role_of(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Cases("in", "in1", "source", "from", "input")
      .Case("in2", "input2")
      .Cases("out", "to", "bins", "output")
      .Default(name);
}

// The leading arguments of the call whose name is at `location`, for as long as they are plain names and members.
std::vector<std::string> leading_arguments(SourceLocation location, const ASTContext& context) {
  std::vector<std::string> arguments;
  auto next = [&] {
    std::optional<Token> token = Lexer::findNextToken(location, context.getSourceManager(), context.getLangOpts());
    if (token) location = token->getLocation();
    return token;
  };
  if (std::optional<Token> opening = next(); !opening || !opening->is(tok::l_paren)) return {};
  for (std::string text; std::optional<Token> token = next();) {
    if (token->isOneOf(tok::comma, tok::r_paren)) arguments.push_back(std::exchange(text, {}));
    if (token->is(tok::comma)) continue;
    if (!token->isOneOf(tok::raw_identifier, tok::period, tok::arrow, tok::coloncolon, tok::star, tok::l_square,
                        tok::r_square, tok::numeric_constant))
      break;
    text += Lexer::getSpelling(*token, context.getSourceManager(), context.getLangOpts());
  }
  return arguments;
}

void add_call(const FunctionDecl& algorithm, AlgorithmCalls& calls) {
  const ASTContext& context = algorithm.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  AlgorithmCall call{algorithm.getPointOfInstantiation(), algorithm.getNameAsString(), {}};
  if (call.location.isInvalid() || sources.isInSystemHeader(call.location) || !algorithm.hasBody()) return;
  for (const auto& [parameter, argument] :
       llvm::zip(algorithm.parameters(), leading_arguments(call.location, context))) {
    call.operands[role_of(parameter->getName()).str()] = argument;
    if (parameter->getName() == "keys" && call.name == "sort") call.operands["input"] = argument;
  }
  auto is_lambents = [](const FunctionDecl& function) { return lies_in_namespace(&function, "lambent"); };
  for (const FunctionDecl* function : find_used_declarations(algorithm, is_lambents).functions)
    if (auto [known, is_new] = calls.try_emplace(function, call);
        !is_new && sources.isBeforeInTranslationUnit(call.location, known->second.location))
      known->second = call;
}

void add_calls_of(const NamespaceDecl& space, AlgorithmCalls& calls) {
  for (const Decl* declaration : space.decls()) {
    if (const auto* inner = dyn_cast<NamespaceDecl>(declaration); inner && inner->getName() != "detail")
      add_calls_of(*inner, calls);
    const auto* function = dyn_cast<FunctionTemplateDecl>(declaration);
    if (!function || function->getNameAsString() == "parallel_for") continue;
    for (const FunctionDecl* algorithm : function->specializations()) add_call(*algorithm, calls);
  }
}

}  // namespace

bool belongs_to_an_algorithm(const CXXRecordDecl* record) {
  return record && lies_in_namespace(record, "lambent") &&
         (record->isLambda() || lies_in_namespace(record, "algorithms"));
}

std::string name_for_users(const FieldDecl& member, StringRef name) {
  const CXXRecordDecl* type = member.getType().getNonReferenceType()->getAsCXXRecordDecl();
  bool is_users_function = type && !type->isInStdNamespace() && type->getDefinition() &&
                           llvm::is_contained({"op", "function", "less", "predicate"}, name);
  bool only_leads_on = name == "items" || (belongs_to_an_algorithm(type) && type->getName() != "elements");
  return is_users_function || only_leads_on ? "" : role_of(name).str();
}

AlgorithmCalls find_algorithm_calls(const NamespaceDecl& lambent) {
  AlgorithmCalls calls;
  for (const NamespaceDecl* part : lambent.redecls()) add_calls_of(*part, calls);
  return calls;
}

}  // namespace lambent::compiler::frontend
