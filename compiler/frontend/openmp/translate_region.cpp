#include "frontend/openmp/translate_region.hpp"

#include "frontend/openmp/translate_loop.hpp"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;

bool is_for_one_thread(const Directive& directive) {
  return llvm::is_contained({"single", "master", "masked"}, directive.name);
}

// The code outside the directives that `leaves_out` picks.
std::vector<Token> without(Tokens code, llvm::function_ref<bool(const Directive&)> leaves_out) {
  std::vector<Token> rest;
  while (!code.empty()) {
    bool is_left_out = code[0].is(tok::annot_pragma_openmp) && leaves_out(Directive(code));
    if (!is_left_out) rest.push_back(code[0]);
    code = code.drop_front(is_left_out ? first_statement(code).size() : 1);
  }
  return rest;
}

std::vector<Token> outside_loops(Tokens code) {
  return without(code, [](const Directive& inner) { return inner.name == "for"; });
}

// Of a statement such as `double a, *p, row[3];`. Any other has none.
Names uninitialised_variables(Tokens statement) {
  Names found;
  if (statement.back().isNot(tok::semi)) return {};
  for (Tokens part : split(statement.drop_back(), tok::comma)) {
    part = part.take_front(find_outside(part, {tok::l_square}));
    bool is_declarator = llvm::all_of(part, [](const Token& token) {
      return token.isOneOf(tok::identifier, tok::star, tok::coloncolon, tok::kw_const, tok::kw_unsigned, tok::kw_signed,
                           tok::kw_bool, tok::kw_char, tok::kw_short, tok::kw_int, tok::kw_long, tok::kw_float,
                           tok::kw_double);
    });
    if (!is_declarator || part.size() < (found.empty() ? 2 : 1) ||
        part[0].is(found.empty() ? tok::star : tok::coloncolon) || part.back().isNot(tok::identifier) ||
        !names(part, part.size() - 1, word_of(part.back())))
      return {};
    found.push_back(word_of(part.back()).str());
  }
  return contains(statement, {tok::equal, tok::l_brace, tok::l_paren, tok::plusplus, tok::minusminus}) ? Names()
                                                                                                       : found;
}

class RegionTranslator {
 public:
  RegionTranslator(Code& code, const Directive& region)
      : code_(code), region_(region), replicated_(outside_loops(region.statement)) {}

  void translate() {
    std::string inside_lambda, has_numbers = "true";
    for (const std::string& name : region_.own_variables())
      code_ << llvm::formatv("using $type_{0} = __remove_cvref(decltype({0}));", name);
    for (const std::string& name : region_.privates) {
      inside_lambda += llvm::formatv("$type_{0} {0};", name);
      if (mentions_of(name) == 0) scratch_.push_back(name);
    }
    for (const std::string& name : region_.first_privates) {
      code_ << llvm::formatv("auto& $outer_{0} = {0};", name);
      inside_lambda += llvm::formatv("auto $copy_{0} = @copy_of($outer_{0}); auto& {0} = $copy_{0}.value;", name);
    }
    // As variables of the region, these may only be updated.
    for (const Reduction& reduction : region_.reductions) {
      code_ << llvm::formatv("auto* $outer_{0} = &{0};", reduction.variable);
      inside_lambda += llvm::formatv("auto& {0} = *$outer_{0};", reduction.variable);
      has_numbers += llvm::formatv(" && __is_arithmetic($type_{0})", reduction.variable);
    }
    code_ << "$done = @run_region<" << has_numbers << ">([&] {" << inside_lambda << "{";
    for (Tokens rest = unwrapped(region_.statement, tok::l_brace); !rest.empty();) {
      Tokens statement = first_statement(rest);
      rest = rest.drop_front(statement.size());
      copy(statement);
      for (const std::string& name : uninitialised_variables(statement))
        if (mentions_of(name) == 1) scratch_.push_back(name);
    }
    code_.place = region_.place();
    code_ << "} });";
  }

 private:
  std::size_t mentions_of(StringRef name) const {
    return llvm::count_if(llvm::seq(replicated_.size()), [&](std::size_t at) { return names(replicated_, at, name); });
  }

  void copy(Tokens code) {
    while (!code.empty()) {
      std::optional<Directive> inner;
      if (code[0].is(tok::annot_pragma_openmp)) inner.emplace(code);
      if (!inner || inner->name == "atomic" || inner->name == "simd") {
        code_ << code.front();
        code = code.drop_front();
      } else if (inner->name == "for") {
        begin_attempt(code_, *inner);
        translate_loop(code_, *inner, detail::gate_kind::loop_of_region, scratch_);
        end_attempt(code_);
        code_ << "@run_without_kernel([&] { `parallel if (false)` {" << inner->whole << "}}); }";
        code = code.drop_front(inner->whole.size());
      } else {
        code_ << "{";
        copy(inner->statement);
        code_ << "}";
        code = code.drop_front(inner->whole.size());
      }
    }
  }

  Code& code_;
  const Directive& region_;
  std::vector<Token> replicated_;
  Names scratch_;
};

}  // namespace

std::optional<std::string> find_region_obstacle(const Directive& region) {
  if (region.obstacle) return region.obstacle;
  if (std::optional<std::string> use = find_use_of_threads(
          region.statement, {"for", "atomic", "simd", "barrier", "flush", "single", "master", "masked"}))
    return use;
  for (Tokens rest = region.statement; !rest.empty(); rest = rest.drop_front()) {
    if (rest[0].isNot(tok::annot_pragma_openmp)) continue;
    Directive inner(rest);
    if (std::optional<std::string> obstacle = inner.name == "for" ? find_loop_obstacle(inner) : std::nullopt)
      return obstacle;
    if (is_for_one_thread(inner) && (inner.obstacle || !inner.own_variables().empty()))
      return "its directive '" + inner.name + "' has clauses";
  }

  // What every thread does once could count the threads.
  std::vector<Token> between_loops = outside_loops(region.statement);
  std::vector<Token> in_each_thread = without(between_loops, [](const Directive& inner) {
    return is_for_one_thread(inner) || inner.name == "barrier" || inner.name == "flush";
  });
  if (!region.threads.empty() && !unwrapped(in_each_thread, tok::l_brace).empty())
    return "it asks for a number of threads, and each runs code outside the loops; leave out num_threads";
  if (find_use_of_threads(in_each_thread, {"simd"}))
    return "each thread makes an atomic update outside the loops; use a reduction on the loop instead";
  for (const Reduction& reduction : region.reductions)
    if (reduction.is_section || mentions(between_loops, reduction.variable) ||
        (reduction.operation.back().is(tok::identifier) &&
         !llvm::is_contained({"min", "max"}, word_of(reduction.operation.back()))))
      return "it has a reduction of '" + reduction.variable + "' for the whole region; put that on the loop";
  return std::nullopt;
}

void translate_region(Code& code, const Directive& region) { RegionTranslator(code, region).translate(); }

}  // namespace lambent::compiler::frontend::openmp
