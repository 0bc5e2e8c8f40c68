#include "frontend/openmp/code.hpp"

#include <clang/Lex/Lexer.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;

constexpr StringRef buffer_name = "<OpenMP kernel>";

}  // namespace

bool is_generated(SourceLocation location, const SourceManager& sources) {
  return location.isMacroID() && sources.getBufferName(sources.getSpellingLoc(location)) == buffer_name;
}

void Code::add_spelled(Token token, StringRef spelling) {
  token.setLength(spelling.size());
  token.clearFlag(Token::NeedsCleaning);
  pieces_.push_back({token, text_.size()});
  text_.append(spelling).push_back(' ');
}

void Code::add_words(const std::string& words) {
  Lexer lexer(SourceLocation(), preprocessor_.getLangOpts(), words.data(), words.data(), words.data() + words.size());
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    StringRef spelling(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
    token.setLocation(place);
    add_spelled(token, spelling);
  }
}

Code& Code::operator<<(const Twine& text) {
  std::string words;
  for (char letter : text.str()) {
    if (letter == '$') {
      words += "__lambent_";
    } else if (letter == '@') {
      words += " ::lambent::detail::openmp::";
    } else if (letter == '`') {
      add_words(std::exchange(words, {}));
      is_in_directive_ = !is_in_directive_;
      Token edge;
      edge.startToken();
      edge.setKind(is_in_directive_ ? tok::annot_pragma_openmp : tok::annot_pragma_openmp_end);
      edge.setLocation(place);
      keep(edge);
    } else {
      words += letter;
    }
  }
  add_words(words);
  return *this;
}

Code& Code::operator<<(Tokens copied) {
  for (const Token& token : copied)
    token.isAnnotation() ? keep(token) : add_spelled(token, preprocessor_.getSpelling(token));
  return *this;
}

void Code::keep(Tokens original) {
  for (const Token& token : original) pieces_.push_back({token, std::nullopt});
}

std::vector<Token> Code::finish() {
  SourceManager& sources = preprocessor_.getSourceManager();
  FileID file = sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(text_, buffer_name), SrcMgr::C_System, 0, 0,
                                     sources.getExpansionLoc(place));
  std::vector<Token> tokens;
  for (auto [token, offset] : pieces_) {
    if (offset) {
      SourceLocation spelling = sources.getComposedLoc(file, *offset);
      SourceLocation origin = sources.getExpansionLoc(token.getLocation());
      token.setLocation(sources.createExpansionLoc(spelling, origin, origin, token.getLength()));
      if (token.isLiteral()) token.setLiteralData(sources.getCharacterData(spelling));
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace lambent::compiler::frontend::openmp
