#include "frontend/openmp/pragmas.hpp"

#include "frontend/openmp/translate_loop.hpp"
#include "frontend/openmp/translate_region.hpp"

#include <clang/Lex/Pragma.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;
using detail::gate_kind;

Token token_of(tok::TokenKind kind, SourceLocation place) {
  Token token;
  token.startToken();
  token.setKind(kind);
  token.setLocation(place);
  return token;
}

void enter(Preprocessor& preprocessor, Tokens tokens, bool expands_macros) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the type that the preprocessor takes over
  auto copy = std::make_unique<Token[]>(tokens.size());
  llvm::copy(tokens, copy.get());
  preprocessor.EnterTokenStream(std::move(copy), tokens.size(), !expands_macros, /*IsReinject=*/false);
}

// Reads the directive that comes next with its statement, and puts their translation in their place.
class StatementHandler : public PragmaHandler {
 public:
  explicit StatementHandler(bool reports) : PragmaHandler("lambent_openmp"), reports_(reports) {}

  bool is_reading = false;

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer, Token&) override {
    preprocessor.DiscardUntilEndOfDirective();
    std::vector<Token> read;
    auto at = [&](std::size_t position) {
      while (read.size() <= position && (read.empty() || read.back().isNot(tok::eof)))
        preprocessor.Lex(read.emplace_back());
      return read[std::min(position, read.size() - 1)];
    };
    is_reading = true;
    Code code(preprocessor);
    std::size_t start = 0;
    // To see that no `else` follows may have read into the next directive.
    do {
      std::size_t end = end_of_statement(at, start);
      translate(code, Directive(Tokens(read).take_front(end).drop_front(start)), preprocessor);
      start = end;
    } while (start < read.size() && read[start].is(tok::annot_pragma_openmp));
    is_reading = false;
    code.keep(Tokens(read).drop_front(std::min(start, read.size())));
    enter(preprocessor, code.finish(), /*expands_macros=*/false);
  }

 private:
  void translate(Code& code, const Directive& directive, Preprocessor& preprocessor) const {
    code.place = directive.place();
    bool is_region = directive.name == "parallel";
    std::optional<std::string> obstacle = !preprocessor.getLangOpts().CPlusPlus11
                                              ? "the file is not compiled as C++11 or later"
                                          : directive.statement.empty()   ? "it has no statement"
                                          : directive.shares_out_a_loop() ? find_loop_obstacle(directive)
                                          : is_region                     ? find_region_obstacle(directive)
                                                      : "it is inside the directive '" + directive.name + "'";
    if (obstacle) {
      if (reports_) report(directive, *obstacle, preprocessor);
      return code.keep(directive.whole);
    }
    begin_attempt(code, directive);
    if (is_region)
      translate_region(code, directive);
    else
      translate_loop(code, directive, directive.name == "for" ? gate_kind::orphaned_loop : gate_kind::loop);
    end_attempt(code);
    code << "{";
    code.keep(directive.whole);
    code << "}}";
  }

  static void report(const Directive& outermost, StringRef obstacle, Preprocessor& preprocessor) {
    if (preprocessor.getSourceManager().isInSystemHeader(outermost.place())) return;
    DiagnosticsEngine& engine = preprocessor.getDiagnostics();
    for (Tokens rest = outermost.whole; !rest.empty(); rest = rest.drop_front())
      if (rest[0].is(tok::annot_pragma_openmp) && Directive(rest).shares_out_a_loop())
        engine.Report(preprocessor.getSourceManager().getExpansionLoc(rest[0].getLocation()),
                      engine.getCustomDiagID(DiagnosticsEngine::Remark, "this loop stays on OpenMP's threads%0: %1"))
            << (outermost.name == "parallel" ? " with its parallel region" : "") << obstacle;
  }

  bool reports_;
};

// Gives the parser the tokens that Clang's own handler would.
class DirectiveHandler : public PragmaHandler {
 public:
  explicit DirectiveHandler(const StatementHandler& statements) : PragmaHandler("omp"), statements_(statements) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer, Token&) override {
    std::vector<Token> directive{token_of(tok::annot_pragma_openmp, introducer.Loc)};
    do preprocessor.Lex(directive.emplace_back());
    while (!directive.back().isOneOf(tok::eod, tok::eof));
    directive.back() = token_of(tok::annot_pragma_openmp_end, directive.back().getLocation());
    enter(preprocessor, directive, /*expands_macros=*/false);
    if (statements_.is_reading) return;

    // The statement may lie beyond the end of this file, whose lexer is still at work. A _Pragma is handled after that.
    Token keyword = token_of(tok::identifier, introducer.Loc), name = token_of(tok::string_literal, introducer.Loc);
    keyword.setIdentifierInfo(preprocessor.getIdentifierInfo("_Pragma"));
    preprocessor.CreateString(("\"" + statements_.getName() + "\"").str(), name, introducer.Loc, introducer.Loc);
    enter(preprocessor, {keyword, token_of(tok::l_paren, introducer.Loc), name, token_of(tok::r_paren, introducer.Loc)},
          /*expands_macros=*/true);
  }

 private:
  const StatementHandler& statements_;
};

}  // namespace

void translate_directives(Preprocessor& preprocessor, bool reports) {
  // Handlers are removed by name. The parser keeps owning its own, and removes this one in its place.
  static std::optional<DirectiveHandler> directives;
  auto statements = std::make_unique<StatementHandler>(reports);
  preprocessor.RemovePragmaHandler(&directives.emplace(*statements));
  preprocessor.AddPragmaHandler(&*directives);
  preprocessor.AddPragmaHandler(statements.release());
}

}  // namespace lambent::compiler::frontend::openmp
