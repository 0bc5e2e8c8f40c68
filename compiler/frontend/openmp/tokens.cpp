#include "frontend/openmp/tokens.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;

auto reader_of(Tokens tokens) {
  return [tokens](std::size_t position) {
    Token end;
    end.startToken();
    end.setKind(tok::eof);
    return position < tokens.size() ? tokens[position] : end;
  };
}

bool opens(const Token& token) {
  return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace, tok::annot_pragma_openmp);
}

bool closes(const Token& token) {
  return token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace, tok::annot_pragma_openmp_end);
}

std::size_t end_of_group(TokenAt at, std::size_t position) {
  for (int depth = 0; at(position).isNot(tok::eof);) {
    Token token = at(position++);
    depth += int(opens(token)) - int(closes(token));
    if (depth <= 0) break;
  }
  return position;
}

std::size_t end_of_plain_statement(TokenAt at, std::size_t position) {
  while (!at(position).isOneOf(tok::semi, tok::eof) && !closes(at(position))) position = end_of_group(at, position);
  return position + (at(position).is(tok::semi) ? 1 : 0);
}

}  // namespace

StringRef word_of(const Token& token) {
  return !token.isAnnotation() && token.getIdentifierInfo() ? token.getIdentifierInfo()->getName() : "";
}

bool names(Tokens tokens, std::size_t position, StringRef name) {
  return position < tokens.size() && word_of(tokens[position]) == name &&
         (position == 0 || !tokens[position - 1].isOneOf(tok::period, tok::arrow, tok::coloncolon));
}

bool mentions(Tokens tokens, StringRef name) {
  return llvm::any_of(llvm::seq(tokens.size()), [&](std::size_t position) { return names(tokens, position, name); });
}

bool contains(Tokens tokens, std::initializer_list<tok::TokenKind> kinds) {
  return llvm::any_of(tokens, [&](const Token& token) { return llvm::is_contained(kinds, token.getKind()); });
}

bool takes_statement(TokenAt at, std::size_t start) {
  StringRef first = word_of(at(start + 1)), second = word_of(at(start + 2));
  if (first == "target") return !llvm::is_contained({"update", "enter", "exit"}, second);
  if (first == "ordered") return second != "depend" && second != "doacross";
  return llvm::is_contained(
      {"parallel", "for", "simd", "loop", "sections", "section", "single", "master", "masked", "critical", "atomic",
       "task", "taskloop", "taskgroup", "teams", "distribute", "scope", "tile", "unroll"},
      first);
}

std::size_t end_of_statement(TokenAt at, std::size_t start) {
  Token first = at(start);
  switch (first.getKind()) {
    case tok::l_brace: return end_of_group(at, start);
    case tok::annot_pragma_openmp:
      return takes_statement(at, start) ? end_of_statement(at, end_of_group(at, start)) : end_of_group(at, start);
    case tok::l_square:
      return at(start + 1).is(tok::l_square) ? end_of_statement(at, end_of_group(at, start))
                                             : end_of_plain_statement(at, start);
    case tok::kw_for:
    case tok::kw_while:
    case tok::kw_switch: return end_of_statement(at, end_of_group(at, start + 1));
    case tok::kw_do: return end_of_plain_statement(at, end_of_statement(at, start + 1));
    case tok::kw_if: {
      std::size_t end = end_of_statement(at, end_of_group(at, start + (at(start + 1).is(tok::kw_constexpr) ? 2 : 1)));
      return at(end).is(tok::kw_else) ? end_of_statement(at, end + 1) : end;
    }
    case tok::kw_try: {
      std::size_t end = end_of_group(at, start + 1);
      while (at(end).is(tok::kw_catch)) end = end_of_group(at, end_of_group(at, end + 1));
      return end;
    }
    default:
      if (first.isAnnotation()) return end_of_statement(at, start + 1);  // another pragma
      bool is_label = first.is(tok::identifier) && at(start + 1).is(tok::colon);
      return is_label ? end_of_statement(at, start + 2) : end_of_plain_statement(at, start);
  }
}

Tokens first_group(Tokens tokens) { return tokens.take_front(end_of_group(reader_of(tokens), 0)); }

Tokens first_statement(Tokens tokens) {
  return tokens.take_front(std::max<std::size_t>(end_of_statement(reader_of(tokens), 0), 1));
}

std::size_t find_outside(Tokens tokens, std::initializer_list<tok::TokenKind> kinds) {
  std::size_t position = 0;
  while (position < tokens.size() && !llvm::is_contained(kinds, tokens[position].getKind()))
    position += first_group(tokens.drop_front(position)).size();
  return position;
}

std::vector<Tokens> split(Tokens tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts;
  for (;;) {
    parts.push_back(tokens.take_front(find_outside(tokens, {separator})));
    if (parts.back().size() == tokens.size()) return parts;
    tokens = tokens.drop_front(parts.back().size() + 1);
  }
}

Tokens unwrapped(Tokens tokens, tok::TokenKind opening) {
  while (!tokens.empty() && tokens.front().is(opening) && first_group(tokens).size() == tokens.size())
    tokens = inside(tokens);
  return tokens;
}

}  // namespace lambent::compiler::frontend::openmp
