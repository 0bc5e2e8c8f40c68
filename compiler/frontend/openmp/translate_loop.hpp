// Writes the code that tries a loop as a kernel. It uses <lambent/detail/openmp/loops.hpp>.
#pragma once

#include "frontend/openmp/code.hpp"
#include "frontend/openmp/directive.hpp"

#include <lambent/detail/optional_kernels.hpp>

namespace lambent::compiler::frontend::openmp {

// Why its text alone shows that the loop can be no kernel.
std::optional<std::string> find_loop_obstacle(const Directive& directive);

// These two enclose an attempt, which sets `$done` if it has done the directive's work. Otherwise the statement that
// follows them runs, and one brace must then be closed.
void begin_attempt(Code& code, const Directive& directive);
void end_attempt(Code& code);

// Between those. `scratch` are variables of the parallel region that each iteration may have to itself.
void translate_loop(Code& code, const Directive& directive, detail::gate_kind kind, const Names& scratch = {});

}  // namespace lambent::compiler::frontend::openmp
