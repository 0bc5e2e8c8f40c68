// The loops under a directive that can be a kernel's dimensions.
#pragma once

#include "frontend/openmp/directive.hpp"

namespace lambent::compiler::frontend::openmp {

// `for (type variable = first; variable test bound; variable += step) body`, or `for (type variable : range) body`.
struct Loop {
  std::string variable;
  Tokens declaration;                // the type and the variable; empty if that is declared before the loop
  Tokens start;                      // all before the first semicolon
  Tokens first, bound, step, range;  // no step means 1
  clang::tok::TokenKind test = clang::tok::less;
  bool descends = false;  // the step is subtracted
  Tokens body;
};

struct LoopNest {
  std::vector<Loop> loops;  // from the outside; empty if the form is unknown
  // So many the directive declares to be independent. The others seem so, but only a launch can prove it.
  unsigned declared = 0;
  Names privates;  // with the variables of the loops that are collapsed
};

// Whether each use of the name follows a statement `name = ...` in its own block or one around it.
bool is_set_before_use(Tokens body, llvm::StringRef name);

// `scratch` are further variables that belong to each iteration.
LoopNest find_loop_nest(const Directive& directive, const Names& scratch);

}  // namespace lambent::compiler::frontend::openmp
