// An algorithm's kernels are Lambent's own lambdas around the user's operands. This finds the user's words for them.
#pragma once

#include <clang/AST/Decl.h>

#include <map>

namespace lambent::compiler::frontend {

struct AlgorithmCall {
  clang::SourceLocation location;
  std::string name;
  std::map<std::string, std::string> operands;  // as in CaptureTree
};

// Whether it is one of the lambdas and classes in which algorithms hold their operands.
bool belongs_to_an_algorithm(const clang::CXXRecordDecl* record);

// For a member of such a class: `input` or the like for an operand, and nothing for what only leads to one.
std::string name_for_users(const clang::FieldDecl& member, llvm::StringRef name);

// For each of Lambent's functions that an algorithm uses, the first call in the user's code that leads to it.
using AlgorithmCalls = llvm::DenseMap<const clang::FunctionDecl*, AlgorithmCall>;
AlgorithmCalls find_algorithm_calls(const clang::NamespaceDecl& lambent);

}  // namespace lambent::compiler::frontend
