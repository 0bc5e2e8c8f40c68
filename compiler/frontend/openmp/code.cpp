#include "frontend/openmp/code.hpp"

#include <clang/Lex/Lexer.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;

constexpr StringRef buffer_name = "<OpenMP kernel>";

unsigned indentation_of(const PresumedLoc& origin) { return std::clamp(origin.getColumn(), 1U, 256U) - 1; }

}  // namespace

bool is_generated(SourceLocation location, const SourceManager& sources) {
  return location.isValid() && location.isFileID() && sources.getBufferName(location) == buffer_name;
}

void Code::add_spelled(Token token, StringRef spelling) {
  token.setLength(spelling.size());
  token.clearFlag(Token::NeedsCleaning);
  PresumedLoc origin = preprocessor_.getSourceManager().getPresumedLoc(token.getLocation());
  text_.append("\n").append(indentation_of(origin), ' ');
  pieces_.push_back({token, text_.size(), origin});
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
  for (auto [token, offset, origin] : pieces_) {
    if (offset) {
      // The note stands at the end of the line before.
      sources.AddLineNote(sources.getComposedLoc(file, *offset - indentation_of(origin) - 1), origin.getLine(),
                          int(sources.getLineTableFilenameID(origin.getFilename())), false, false, SrcMgr::C_System);
      token.setLocation(sources.getComposedLoc(file, *offset));
      if (token.isLiteral()) token.setLiteralData(sources.getCharacterData(token.getLocation()));
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace lambent::compiler::frontend::openmp
