// Reads the structure of code that Clang has not yet parsed. Its macros are already expanded.
#pragma once

#include <clang/Basic/IdentifierTable.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace lambent::compiler::frontend::openmp {

using Tokens = llvm::ArrayRef<clang::Token>;

// Of an identifier or a keyword; empty for any other token.
llvm::StringRef word_of(const clang::Token& token);

// Whether the token at `position` is that name, and no member or qualified name.
bool names(Tokens tokens, std::size_t position, llvm::StringRef name);
bool mentions(Tokens tokens, llvm::StringRef name);
bool contains(Tokens tokens, std::initializer_list<clang::tok::TokenKind> kinds);

// The token at a position, or one of the kind `eof`. This lets a file be read no further than needed.
using TokenAt = llvm::function_ref<clang::Token(std::size_t)>;

std::size_t end_of_statement(TokenAt at, std::size_t start);

// These take what `tokens` starts with. A group is a token, a directive, or brackets with all between them.
Tokens first_group(Tokens tokens);
Tokens first_statement(Tokens tokens);
inline Tokens inside(Tokens group) { return group.size() < 2 ? Tokens() : group.drop_front().drop_back(); }

// These two look only outside all brackets. The position is the size if there is none.
std::size_t find_outside(Tokens tokens, std::initializer_list<clang::tok::TokenKind> kinds);
std::vector<Tokens> split(Tokens tokens, clang::tok::TokenKind separator);

// Without the brackets of that kind, if they enclose it all.
Tokens unwrapped(Tokens tokens, clang::tok::TokenKind opening);

// Whether the directive that starts there applies to a statement, as `barrier` does not.
bool takes_statement(TokenAt at, std::size_t start);

}  // namespace lambent::compiler::frontend::openmp
