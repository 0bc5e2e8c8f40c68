// Code for Clang to parse: new text, and copies of the user's tokens. All of it counts as a system header, so it draws
// no warnings, but as with #line each token has the place of the user's that it stands for.
#pragma once

#include "frontend/openmp/tokens.hpp"

#include <clang/Lex/Preprocessor.h>

namespace lambent::compiler::frontend::openmp {

// Whether what stands there is part of such code.
bool is_generated(clang::SourceLocation location, const clang::SourceManager& sources);

class Code {
 public:
  explicit Code(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  // Of the text that follows.
  clang::SourceLocation place;

  // In text, `$name` is __lambent_name, `@name` is lambent::detail::openmp::name, and backquotes enclose a directive.
  Code& operator<<(const llvm::Twine& text);
  Code& operator<<(Tokens copied);
  // The user's tokens themselves, with their warnings.
  void keep(Tokens original);

  std::vector<clang::Token> finish();

 private:
  struct Piece {
    clang::Token token;
    std::optional<unsigned> offset;  // of its spelling in `text_`, where it has a line to itself
    clang::PresumedLoc origin = {};
  };

  void add_words(const std::string& words);
  void add_spelled(clang::Token token, llvm::StringRef spelling);

  clang::Preprocessor& preprocessor_;
  std::string text_;
  std::vector<Piece> pieces_;
  bool is_in_directive_ = false;
};

}  // namespace lambent::compiler::frontend::openmp
