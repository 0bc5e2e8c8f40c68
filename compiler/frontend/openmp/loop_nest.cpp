#include "frontend/openmp/loop_nest.hpp"

#include <llvm/ADT/STLExtras.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;

constexpr unsigned most_dimensions = 3;

bool is_name(Tokens tokens, StringRef name) {
  tokens = unwrapped(tokens, tok::l_paren);
  return tokens.size() == 1 && names(tokens, 0, name);
}

bool read_start(Tokens start, Loop& loop) {
  std::size_t end = find_outside(start, {tok::equal});
  bool has_equals = end != start.size();
  if (!has_equals) end = find_outside(start, {tok::l_paren, tok::l_brace});
  if (end == 0 || end == start.size() || start[end - 1].isNot(tok::identifier)) return false;
  loop.start = start;
  loop.variable = word_of(start[end - 1]);
  if (end > 1) loop.declaration = start.take_front(end);
  loop.first = has_equals ? start.drop_front(end + 1) : inside(start.drop_front(end));
  return find_outside(start.drop_front(end), {tok::comma}) == start.size() - end &&
         (end == 1 || !start[end - 2].isOneOf(tok::period, tok::arrow, tok::coloncolon, tok::amp));
}

std::optional<tok::TokenKind> mirrored(const Token& test) {
  switch (test.getKind()) {
    case tok::less: return tok::greater;
    case tok::lessequal: return tok::greaterequal;
    case tok::greater: return tok::less;
    case tok::greaterequal: return tok::lessequal;
    case tok::exclaimequal: return tok::exclaimequal;
    default: return std::nullopt;
  }
}

bool read_test(Tokens test, Loop& loop) {
  test = unwrapped(test, tok::l_paren);
  if (test.size() < 3) return false;
  std::size_t left = first_group(test).size();
  if (left < test.size() && is_name(test.take_front(left), loop.variable) && mirrored(test[left])) {
    loop.test = test[left].getKind();
    loop.bound = test.drop_front(left + 1);
  } else if (std::optional kind = mirrored(test[test.size() - 2]); kind && is_name(test.back(), loop.variable)) {
    loop.test = *kind;
    loop.bound = test.drop_back(2);
  }
  // An inner loop need not have OpenMP's form, in which nothing binds more loosely than the test.
  return !loop.bound.empty() &&
         find_outside(loop.bound, {tok::ampamp, tok::pipepipe, tok::question, tok::comma, tok::amp, tok::pipe,
                                   tok::caret, tok::equalequal, tok::exclaimequal}) == loop.bound.size();
}

bool read_step(Tokens step, Loop& loop) {
  step = unwrapped(step, tok::l_paren);
  if (step.size() < 2 || find_outside(step, {tok::comma}) != step.size()) return false;
  loop.descends = contains(step.take_front(1), {tok::minusminus}) || step.back().is(tok::minusminus);
  if (step.front().isOneOf(tok::plusplus, tok::minusminus)) return is_name(step.drop_front(), loop.variable);
  if (step.back().isOneOf(tok::plusplus, tok::minusminus)) return is_name(step.drop_back(), loop.variable);
  if (!is_name(step.front(), loop.variable) || step.size() < 3) return false;
  if (step[1].isOneOf(tok::plusequal, tok::minusequal)) {
    loop.step = step.drop_front(2);
    loop.descends = step[1].is(tok::minusequal);
    return true;
  }
  Tokens sum = unwrapped(step.drop_front(2), tok::l_paren);
  if (step[1].isNot(tok::equal) || sum.size() < 3) return false;
  if (is_name(sum.front(), loop.variable) && sum[1].isOneOf(tok::plus, tok::minus)) {
    loop.step = sum.drop_front(2);
    loop.descends = sum[1].is(tok::minus);
  } else if (is_name(sum.back(), loop.variable) && sum[sum.size() - 2].is(tok::plus)) {
    loop.step = sum.drop_back(2);
  }
  return !loop.step.empty() &&
         find_outside(loop.step.drop_front(), {tok::plus, tok::minus, tok::lessless, tok::greatergreater, tok::amp,
                                               tok::pipe, tok::caret, tok::question}) == loop.step.size() - 1;
}

// Past braces, and the pragmas that only advise how to compile a loop.
Tokens without_advice(Tokens statement) {
  for (;;) {
    statement = unwrapped(statement, tok::l_brace);
    if (statement.empty() || !statement[0].isAnnotation()) return statement;
    if (statement[0].is(tok::annot_pragma_openmp)) {
      if (!Directive(statement).is_only_advice()) return statement;
    } else if (statement[0].isNot(tok::annot_pragma_loop_hint)) {
      return statement;
    }
    statement = statement.drop_front(first_group(statement).size());
  }
}

// Empty unless the code is one loop and nothing else.
std::optional<Loop> read_loop(Tokens code) {
  code = without_advice(code);
  if (code.empty() || code[0].isNot(tok::kw_for) || first_statement(code).size() != code.size()) return std::nullopt;
  Tokens head = first_group(code.drop_front());
  Loop loop;
  loop.body = code.drop_front(1 + head.size());
  std::vector<Tokens> parts = split(inside(head), tok::semi);
  if (parts.size() == 3 && read_start(parts[0], loop) && read_test(parts[1], loop) && read_step(parts[2], loop))
    return loop;
  std::size_t colon = find_outside(parts[0], {tok::colon});
  if (parts.size() != 1 || colon == 0 || colon == parts[0].size()) return std::nullopt;
  loop.declaration = parts[0].take_front(colon);
  loop.variable = word_of(loop.declaration.back());
  loop.range = parts[0].drop_front(colon + 1);
  return loop.variable.empty() ? std::nullopt : std::optional(loop);
}

bool head_mentions(const Loop& loop, const Names& variables) {
  return llvm::any_of(variables, [&](const std::string& name) {
    return mentions(loop.first, name) || mentions(loop.bound, name) || mentions(loop.step, name) ||
           mentions(loop.range, name);
  });
}

// Whether to evaluate it once is as good as for each iteration. A call is trusted by its name.
bool is_steady(Tokens expression) {
  for (auto [position, token] : llvm::enumerate(expression)) {
    bool is_call =
        token.is(tok::identifier) && position + 1 < expression.size() && expression[position + 1].is(tok::l_paren);
    if (is_call && !llvm::is_contained(
                       {"size", "ssize", "length", "rows", "cols", "width", "height", "extent", "min", "max", "size_t"},
                       word_of(token)))
      return false;
  }
  return !contains(expression, {tok::plusplus, tok::minusminus, tok::equal, tok::plusequal, tok::minusequal});
}

bool is_short(const Loop& loop) {
  return loop.bound.size() == 1 && loop.bound[0].is(tok::numeric_constant) && loop.bound[0].getLength() == 1 &&
         loop.test != tok::greater && loop.test != tok::greaterequal;
}

// As far as its text can tell. What its iterations do to shared memory is left to the launch.
bool may_be_dimension(const Loop& loop, const LoopNest& nest) {
  auto carries_value = [&](const std::string& name) {
    auto counts_with_it = [&](const Loop& each) { return each.variable == name; };
    return !counts_with_it(loop) && llvm::none_of(nest.loops, counts_with_it) && !is_set_before_use(loop.body, name);
  };
  return loop.range.empty() && !is_short(loop) && !head_mentions(loop, {loop.variable}) && is_steady(loop.first) &&
         is_steady(loop.bound) && is_steady(loop.step) &&
         !contains(loop.body, {tok::kw_break, tok::kw_goto, tok::kw_case}) &&
         llvm::none_of(nest.privates, carries_value);
}

}  // namespace

bool is_set_before_use(Tokens body, StringRef name) {
  int depth = 0, parentheses = 0;
  std::optional<int> set_at_depth;
  for (auto [position, token] : llvm::enumerate(body)) {
    depth += int(token.is(tok::l_brace)) - int(token.is(tok::r_brace));
    parentheses += int(token.is(tok::l_paren)) - int(token.is(tok::r_paren));
    if (set_at_depth && depth < *set_at_depth) set_at_depth.reset();
    if (set_at_depth || !names(body, position, name)) continue;
    bool starts_loop = position >= 2 && body[position - 2].is(tok::kw_for);
    std::size_t start = position - (starts_loop ? 2 : 0);
    Tokens rest = body.drop_front(position + 1);
    if ((start > 0 && !body[start - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace)) ||
        parentheses != int(starts_loop) || rest.empty() || rest[0].isNot(tok::equal) ||
        mentions(rest.take_front(find_outside(rest, {tok::semi})), name))
      return false;
    set_at_depth = depth;
  }
  return true;
}

LoopNest find_loop_nest(const Directive& directive, const Names& scratch) {
  LoopNest nest;
  nest.privates = directive.privates;
  llvm::append_range(nest.privates, scratch);
  Tokens code = directive.statement;
  for (unsigned depth = 0; std::optional<Loop> loop = read_loop(code); ++depth) {
    code = loop->body;
    bool is_collapsed = depth < directive.collapse;
    Names varying = nest.privates;
    llvm::append_range(varying, directive.last_privates);
    for (const Reduction& reduction : directive.reductions) varying.push_back(reduction.variable);
    for (const Loop& outer : nest.loops) varying.push_back(outer.variable);
    bool is_rectangular = depth == 0 || !head_mentions(*loop, varying);
    if (depth == nest.loops.size() && depth < most_dimensions && is_rectangular &&
        (is_collapsed || (directive.last_privates.empty() && may_be_dimension(*loop, nest)))) {
      nest.loops.push_back(*loop);
      nest.declared += int(is_collapsed);
    }
    if (is_collapsed && loop->declaration.empty()) nest.privates.push_back(loop->variable);
  }
  llvm::sort(nest.privates);
  nest.privates.erase(llvm::unique(nest.privates), nest.privates.end());
  return nest;
}

}  // namespace lambent::compiler::frontend::openmp
