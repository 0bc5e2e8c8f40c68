#include "frontend/openmp/translate_loop.hpp"

#include "frontend/openmp/loop_nest.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::frontend::openmp {
namespace {

using namespace clang;
using detail::gate_kind;
using llvm::formatv;

bool is_number(Tokens tokens) { return tokens.size() == 1 && tokens[0].is(tok::numeric_constant); }

StringRef name_of_test(tok::TokenKind test) {
  return test == tok::less           ? "less"
         : test == tok::lessequal    ? "at_most"
         : test == tok::greater      ? "greater"
         : test == tok::greaterequal ? "at_least"
                                     : "unequal";
}

StringRef name_of_operation(Tokens operation) {
  if (operation.size() != 1) return "declared";
  const char* symbol = tok::getPunctuatorSpelling(operation[0].getKind());
  return llvm::StringSwitch<StringRef>(symbol ? symbol : word_of(operation[0]))
      .Cases("+", "-", "sum")
      .Case("*", "product")
      .Case("&", "bit_and")
      .Case("|", "bit_or")
      .Case("^", "bit_xor")
      .Case("&&", "all")
      .Case("||", "any")
      .Case("min", "least")
      .Case("max", "most")
      .Default("declared");
}

class LoopTranslator {
 public:
  LoopTranslator(Code& code, const Directive& directive, gate_kind kind, const Names& scratch)
      : code_(code), directive_(directive), kind_(kind), nest_(find_loop_nest(directive, scratch)) {
    last_privates_ = directive.last_privates;
    // Under `simd`, a loop leaves its variable as the serial one would.
    for (const Loop& loop : declared_loops())
      if (directive.has_simd && loop.declaration.empty() &&
          !llvm::is_contained(directive.own_variables(), loop.variable))
        last_privates_.push_back(loop.variable);
    llvm::erase_if(nest_.privates, [&](const std::string& name) { return !mentions(directive.statement, name); });
  }

  void translate(const Names& locals) {
    for (const std::string& name : locals)
      code_ << formatv("::lambent::detail::lambent_must_be_unused(__builtin_addressof({0}), \"{0}\");", name);
    for (const std::string& name : nest_.privates) name_type(name);
    for (const std::string& name : last_privates_) {
      name_type(name);
      code_ << formatv("auto& $last_{0} = {0};", name);
    }
    for (const Reduction& reduction : directive_.reductions) declare(reduction);
    for (const Loop& loop : declared_loops()) measure(loop);

    code_ << "auto $kernel = ";
    write_kernel(nest_.declared);
    code_ << formatv("; if (@has_kernel<{0}>({1}, $kernel {2})) {{", int(kind_), axes(nest_.declared), reductions());
    try_inner_loops(nest_.declared);
    code_ << formatv("$done = $done || @launch_nest({0}, {1}, $kernel {2}); }", axes(nest_.declared),
                     kind_ == gate_kind::orphaned_loop, reductions());
    for (const Loop& loop : declared_loops())
      if (llvm::is_contained(last_privates_, loop.variable))
        code_ << formatv(
            "if ($done && {1}.items() > 0) $last_{0} = @value_at($first_{0}, $axis_{0}.count, "
            "$axis_{0}.step);",
            loop.variable, axes(nest_.declared));
  }

 private:
  llvm::ArrayRef<Loop> loops(unsigned dimensions) const { return llvm::ArrayRef(nest_.loops).take_front(dimensions); }
  llvm::ArrayRef<Loop> declared_loops() const { return loops(nest_.declared); }

  std::string axes(unsigned dimensions) const {
    std::string list;
    for (const Loop& loop : loops(dimensions)) list += (list.empty() ? "$axis_" : ", $axis_") + loop.variable;
    return "@nest_of(" + list + ")";
  }

  std::string reductions() const {
    std::string list;
    for (const Reduction& reduction : directive_.reductions) list += ", $reduced_" + reduction.variable;
    return list;
  }

  void name_type(StringRef variable) { code_ << formatv("using $type_{0} = __remove_cvref(decltype({0}));", variable); }

  // A `simd` loop of one iteration has Clang start and combine the values, also those of a declared reduction.
  void declare(const Reduction& reduction) {
    StringRef name = reduction.variable;
    code_ << formatv("typedef __remove_cvref(decltype({0} {1})) $part_{0};", name, reduction.is_section ? "[0]" : "")
          << formatv("typedef __remove_all_extents($part_{0}) $element_{0};", name);
    auto define = [&](StringRef function, StringRef qualifier, const std::string& assignment) {
      code_ << formatv("auto ${1}_{0} = []($element_{0}& {0}, {2} $element_{0}& $other) {{ `simd reduction(", name,
                       function, qualifier)
            << reduction.operation
            << formatv(" : {0})` for (int $once = 0; $once < 1; ++$once) {1}; };", name, assignment);
    };
    define("start", "", formatv("$other = {0}", name));
    define("combine", "const", formatv("{0} = $other", name));
    if (!reduction.is_section) {
      code_ << formatv(
          "@reduction<@{1}, $part_{0}, decltype($combine_{0})> $reduced_{0}({0}, $start_{0}, $combine_{0});", name,
          name_of_operation(reduction.operation));
      return;
    }
    code_ << formatv("const long $from_{0} = ", name);
    reduction.first.empty() ? code_ << "0" : code_ << reduction.first;
    code_ << formatv("; @section<$part_{0}, decltype($combine_{0})> $reduced_{0}(&{0}[0], $from_{0}, ", name);
    reduction.length.empty() ? code_ << formatv("sizeof {0} / sizeof {0}[0] - $from_{0}", name)
                             : code_ << reduction.length;
    code_ << formatv(", $start_{0}, $combine_{0});", name);
  }

  void write_step(const Loop& loop) {
    code_ << (loop.descends ? "-static_cast<long>(" : "static_cast<long>(");
    (loop.step.empty() ? code_ << "1" : code_ << loop.step) << ")";
  }

  void measure(const Loop& loop) {
    StringRef name = loop.variable;
    if (!loop.range.empty()) {
      code_ << formatv("auto&& $range_{0} = ", name) << loop.range
            << formatv(
                   "; auto $first_{0} = @begin_of($range_{0});"
                   "auto $axis_{0} = @axis_of<@less>($first_{0}, @end_of($range_{0}), 1);",
                   name);
      return;
    }
    if (!loop.declaration.empty()) code_ << loop.start << ";";
    name_type(name);
    code_ << formatv("$type_{0} $first_{0} = ", name);
    loop.declaration.empty() ? code_ << loop.first : code_ << name;
    code_ << formatv("; auto $axis_{0} = @axis_of<@{1}>($first_{0}, (", name, name_of_test(loop.test)) << loop.bound
          << "), ";
    write_step(loop);
    code_ << ");";
  }

  // The deepest comes first. An inner loop's bounds may exist only if the outer ones have iterations.
  void try_inner_loops(unsigned outer) {
    if (outer == nest_.loops.size()) return;
    code_ << formatv("if ({0}.items() > 0) {{", axes(outer));
    measure(nest_.loops[outer]);
    try_inner_loops(outer + 1);
    code_ << formatv("$done = $done || @try_inner_loop({0}, ", axes(outer + 1));
    write_kernel(outer + 1);
    code_ << reductions() << "); }";
  }

  void write_rule(StringRef rule, StringRef variable = "") {
    code_ << formatv("::lambent::detail::lambent_rule(::lambent::detail::kernel_rule::{0}, \"{1}\");", rule, variable);
  }

  // Numbers stay constants, which helps to align the accesses.
  void write_variable(const Loop& loop) {
    StringRef name = loop.variable;
    if (!loop.range.empty()) {
      code_ << formatv("auto $at_{0} = @value_at($first_{0}, $index_{0}, 1);", name) << loop.declaration
            << formatv("= *$at_{0};", name);
      return;
    }
    code_ << formatv("$type_{0} {0} = @value_at<$type_{0}>(", name);
    is_number(loop.first) ? code_ << loop.first : code_ << "$first_" + name;
    code_ << formatv(", $index_{0}, ", name);
    if (loop.step.empty() || is_number(loop.step))
      write_step(loop);
    else
      code_ << formatv("$axis_{0}.step", name);
    code_ << ");";
  }

  void write_body(Tokens body) {
    code_ << "do {";
    while (!body.empty()) {
      bool is_advice = body[0].is(tok::annot_pragma_openmp) && Directive(body).is_only_advice();
      if (!is_advice) code_ << body.front();
      body = body.drop_front(is_advice ? first_group(body).size() : 1);
    }
    code_ << "} while (false);";
  }

  void write_own_variables(unsigned dimensions) {
    auto is_index = [&](StringRef name) {
      return llvm::any_of(loops(dimensions), [&](const Loop& loop) { return loop.variable == name; });
    };
    Names own = nest_.privates;
    llvm::copy_if(last_privates_, std::back_inserter(own),
                  [&](const std::string& name) { return !llvm::is_contained(nest_.privates, name); });
    for (const std::string& name : own) {
      if (is_index(name)) continue;
      code_ << formatv("$type_{0} {0};", name);
      if (is_set_before_use(loops(dimensions).back().body, name)) continue;
      code_ << formatv("if (!__is_trivially_constructible($type_{0}))", name);
      write_rule("keeps_state", name);
    }
    for (const std::string& name : directive_.first_privates) {
      code_ << formatv("if (__is_trivially_copyable(__remove_cvref(decltype({0}))))", name);
      write_rule("reads_value", name);
      code_ << "else";
      write_rule("reads_object", name);
    }
    for (const Reduction& reduction : directive_.reductions) {
      write_rule("belongs_to_thread", reduction.variable);
      code_ << formatv("auto&& {0} = $reduced_{0}.start();", reduction.variable);
    }
    last_values_.clear();
    llvm::copy_if(last_privates_, std::back_inserter(last_values_), std::not_fn(is_index));
  }

  void write_kernel(unsigned dimensions) {
    std::string parameters, position = "0L", is_last = "true";
    for (const Loop& loop : loops(dimensions)) {
      parameters += formatv("{1} decltype($axis_{0}.index) $index_{0}", loop.variable, parameters.empty() ? "" : ",");
      position = formatv("({1} * $axis_{0}.count + $index_{0})", loop.variable, position);
      is_last += formatv(" && $index_{0} == $axis_{0}.count - 1", loop.variable);
    }
    code_ << "[&](" << parameters << ") {";
    if (dimensions > nest_.declared || kind_ == gate_kind::orphaned_loop) write_rule("needs_proof");
    if (dimensions < nest_.loops.size()) write_rule("keeps_outer_loop");
    write_own_variables(dimensions);
    for (const Loop& loop : loops(dimensions)) write_variable(loop);
    llvm::ArrayRef<Loop> inner = loops(dimensions).drop_front(nest_.declared);
    for (const Loop& loop : inner) code_ << formatv("const auto $same_{0} = {0};", loop.variable);
    write_body(loops(dimensions).back().body);
    for (const Loop& loop : inner) {
      code_ << formatv("if ({0} != $same_{0})", loop.variable);
      write_rule("keeps_state", loop.variable);
    }
    for (const Reduction& reduction : directive_.reductions)
      code_ << formatv("$reduced_{0}.add({0}, {1});", reduction.variable, position);
    for (const std::string& name : last_values_) code_ << formatv("if ({1}) @assign($last_{0}, {0});", name, is_last);
    code_ << "}";
  }

  Code& code_;
  const Directive& directive_;
  gate_kind kind_;
  LoopNest nest_;
  Names last_privates_;
  Names last_values_;  // those of them that are not the kernel's indices
};

// C declares its variables at the top of the function, and in an orphaned loop those are each thread's own.
Names find_scratch_locals(const Directive& directive) {
  LoopNest nest = find_loop_nest(directive, {});
  Names taken = directive.own_variables(), found;
  llvm::append_range(taken, nest.privates);
  Tokens body = nest.loops[nest.declared - 1].body;
  for (const Loop& loop : llvm::ArrayRef(nest.loops).take_front(nest.declared)) taken.push_back(loop.variable);
  for (Tokens rest = body; rest.size() > 1; rest = rest.drop_front()) {
    std::string name = word_of(rest[0]).str();
    if (rest[0].isNot(tok::identifier) || rest[1].isNot(tok::equal) || llvm::is_contained(taken, name)) continue;
    taken.push_back(name);
    if (mentions(body, name) && is_set_before_use(body, name)) found.push_back(name);
  }
  return contains(body, {tok::kw_goto, tok::kw_case}) ? Names() : found;
}

}  // namespace

std::optional<std::string> find_loop_obstacle(const Directive& directive) {
  if (directive.obstacle) return directive.obstacle;
  if (std::optional<std::string> use = find_use_of_threads(directive.statement, {"atomic", "simd"})) return use;
  for (const std::string& name : directive.own_variables())
    for (Tokens rest = directive.statement; rest.size() > 2; rest = rest.drop_front())
      if (rest[0].is(tok::kw_this) && rest[1].is(tok::arrow) && word_of(rest[2]) == name)
        return ("it has a copy of '" + Twine(name) + "', and writes this->" + name + "; leave out this->").str();
  if (find_loop_nest(directive, {}).loops.empty())
    return "it does not have the form for (i = first; i < end; i += step)";
  return std::nullopt;
}

void begin_attempt(Code& code, const Directive& directive) {
  code.place = directive.place();
  code << "{ bool $done = false; if (@is_outside_regions()";
  for (Tokens condition : directive.conditions) code << "&& (" << condition << ")";
  if (!directive.threads.empty()) code << "&& (" << directive.threads << ") != 1";
  code << ") {";
}

void end_attempt(Code& code) { code << "} if (!$done)"; }

void translate_loop(Code& code, const Directive& directive, gate_kind kind, const Names& scratch) {
  Names locals = kind == gate_kind::orphaned_loop ? find_scratch_locals(directive) : Names();
  LoopTranslator(code, directive, kind, kind == gate_kind::orphaned_loop ? locals : scratch).translate(locals);
}

}  // namespace lambent::compiler::frontend::openmp
