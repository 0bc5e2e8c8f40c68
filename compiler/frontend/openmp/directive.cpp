#include "frontend/openmp/directive.hpp"

#include <llvm/ADT/STLExtras.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;

bool is_part_of_name(StringRef word) {
  return llvm::is_contained(
      {"for", "simd", "loop", "sections", "master", "masked", "taskloop", "teams", "distribute", "parallel"}, word);
}

// These only advise how to run the loop, or say what holds anyway.
bool is_advice(StringRef clause) {
  return llvm::is_contained({"shared", "schedule", "nowait", "proc_bind", "order", "bind", "simdlen", "aligned",
                             "nontemporal", "safelen", "copyprivate"},
                            clause);
}

// `modifier: arguments`
Tokens after_modifiers(Tokens arguments) {
  return arguments.size() > 1 && arguments[1].is(tok::colon) ? arguments.drop_front(2) : arguments;
}

bool is_constant_declaration(Tokens tokens, std::size_t position) {
  Tokens before = tokens.take_front(position).take_back(1), after = tokens.drop_front(position);
  after = after.take_front(find_outside(after, {tok::equal, tok::semi, tok::l_brace, tok::l_paren}));
  return !contains(after, {tok::star}) &&
         (contains(before, {tok::kw_const, tok::kw_constexpr}) || contains(after, {tok::kw_const, tok::kw_constexpr}));
}

}  // namespace

Directive::Directive(Tokens code) : whole(first_statement(code)) {
  Tokens words = inside(first_group(code));
  statement = whole.drop_front(std::min(whole.size(), words.size() + 2));
  for (; !words.empty() && (name.empty() || is_part_of_name(word_of(words[0]))); words = words.drop_front()) {
    StringRef word = word_of(words[0]);
    if (word == "simd" && !name.empty())
      has_simd = true;
    else
      name += (name.empty() ? "" : " ") + word.str();
  }
  while (!words.empty()) {
    StringRef clause = word_of(words[0]);
    words = words.drop_front();
    Tokens arguments = !words.empty() && words[0].is(tok::l_paren) ? first_group(words) : Tokens();
    words = words.drop_front(arguments.size());
    if (!clause.empty()) read_clause(clause, inside(arguments));
  }
  for (const std::string& variable : last_privates)
    if (llvm::is_contained(first_privates, variable))
      obstacle = "'" + variable + "' is both firstprivate and lastprivate";
}

void Directive::read_clause(StringRef clause, Tokens arguments) {
  if (clause == "private") {
    read_names(clause, arguments, privates);
  } else if (clause == "firstprivate") {
    read_names(clause, arguments, first_privates);
  } else if (clause == "lastprivate") {
    read_names(clause, arguments, last_privates);
  } else if (clause == "reduction") {
    read_reductions(arguments);
  } else if (clause == "if") {
    if (!names(arguments, 0, "simd")) conditions.push_back(after_modifiers(arguments));
  } else if (clause == "num_threads") {
    threads = arguments;
  } else if (clause == "collapse") {
    // To take fewer loops is always right.
    if (arguments.size() == 1 && arguments[0].is(tok::numeric_constant) && arguments[0].getLength() == 1)
      collapse = std::max(*arguments[0].getLiteralData() - '0', 1);
  } else if (clause == "default" ? !mentions(arguments, "shared") && !mentions(arguments, "none")
                                 : !is_advice(clause)) {
    obstacle = "it has the clause '" + clause.str() + "'";
  }
}

void Directive::read_names(StringRef clause, Tokens list, Names& found) {
  for (Tokens item : split(list, tok::comma))
    if (item.size() == 1)
      found.push_back(word_of(item[0]).str());
    else
      obstacle = "its clause '" + clause.str() + "' has more than plain names";
}

void Directive::read_reductions(Tokens arguments) {
  std::size_t colon = find_outside(arguments, {tok::colon});
  Tokens operation = arguments.take_front(colon);
  for (Tokens item : split(arguments.drop_front(std::min(colon + 1, arguments.size())), tok::comma)) {
    Tokens brackets = item.empty() ? item : item.drop_front();
    std::vector<Tokens> bounds = split(inside(brackets), tok::colon);
    bool is_section = !brackets.empty() && brackets[0].is(tok::l_square) &&
                      first_group(brackets).size() == brackets.size() && bounds.size() == 2;
    if (item.empty() || contains(operation, {tok::comma}) || (!brackets.empty() && !is_section))
      obstacle =
          "its reduction has a modifier, or is over something other than a variable, an array or a[first:length]";
    else if (is_section)
      reductions.push_back({word_of(item[0]).str(), operation, true, bounds[0], bounds[1]});
    else
      reductions.push_back({word_of(item[0]).str(), operation});
  }
}

Names Directive::own_variables() const {
  Names all = privates;
  llvm::append_range(all, first_privates);
  llvm::append_range(all, last_privates);
  for (const Reduction& reduction : reductions) all.push_back(reduction.variable);
  return all;
}

std::optional<std::string> find_use_of_threads(Tokens statement, std::initializer_list<StringRef> allowed) {
  bool is_in_directive = false;
  for (auto [position, token] : llvm::enumerate(statement)) {
    StringRef word = word_of(token);
    if (token.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openmp_end)) is_in_directive = !is_in_directive;
    if (token.is(tok::annot_pragma_openmp)) {
      Directive inner(statement.drop_front(position));
      if (!llvm::is_contained(allowed, inner.name))
        return "it has the directive '" + inner.name + "'" +
               (inner.name == "critical" ? "; use a reduction or 'atomic' instead" : "");
    }
    if (word.starts_with("omp_") && word != "omp_get_wtime" && position + 1 < statement.size() &&
        statement[position + 1].is(tok::l_paren))
      return "it calls " + word.str() + "; give each iteration its own variables, and combine them with a reduction";
    // The kernel is a copy of the code, and would have a second one.
    if (token.isOneOf(tok::kw_static, tok::kw_thread_local) && !is_in_directive &&
        !is_constant_declaration(statement, position))
      return "it declares a static variable; declare that before it";
  }
  return std::nullopt;
}

}  // namespace lambent::compiler::frontend::openmp
