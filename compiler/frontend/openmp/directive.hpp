// An OpenMP directive, with what its clauses say and the statement that it applies to.
#pragma once

#include "frontend/openmp/tokens.hpp"

#include <optional>
#include <string>

namespace lambent::compiler::frontend::openmp {

using Names = std::vector<std::string>;

struct Reduction {
  std::string variable;
  Tokens operation;
  bool is_section = false;
  Tokens first = {}, length = {};  // of a section; either may be left out
};

struct Directive {
  // `code` starts with one.
  explicit Directive(Tokens code);

  Tokens whole;      // with the statement
  Tokens statement;  // may be empty
  std::string name;  // such as "parallel for"
  bool has_simd = false;

  Names privates, first_privates, last_privates;
  std::vector<Reduction> reductions;
  unsigned collapse = 1;
  std::vector<Tokens> conditions;
  Tokens threads;
  std::optional<std::string> obstacle;  // a clause that no kernel can follow, as a reason

  clang::SourceLocation place() const { return whole.front().getLocation(); }
  Tokens head() const { return whole.drop_back(statement.size()); }
  // Every variable that a clause gives the threads their own copies of.
  Names own_variables() const;
  bool is_only_advice() const { return name == "simd" && !obstacle && own_variables().empty(); }
  bool shares_out_a_loop() const { return name == "for" || name == "parallel for" || name == "parallel loop"; }

 private:
  void read_clause(llvm::StringRef clause, Tokens arguments);
  void read_reductions(Tokens arguments);
  void read_names(llvm::StringRef clause, Tokens list, Names& found);
};

// Why the statement must run on real threads, if its own text shows that. `allowed` are the directives it may have.
std::optional<std::string> find_use_of_threads(Tokens statement, std::initializer_list<llvm::StringRef> allowed);

}  // namespace lambent::compiler::frontend::openmp
