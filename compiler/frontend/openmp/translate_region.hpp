// A parallel region whose threads do nothing of their own can run as a team of one, with its loops as kernels.
#pragma once

#include "frontend/openmp/code.hpp"
#include "frontend/openmp/directive.hpp"

namespace lambent::compiler::frontend::openmp {

// Why its text alone shows that the region needs its threads.
std::optional<std::string> find_region_obstacle(const Directive& region);

// Between begin_attempt and end_attempt.
void translate_region(Code& code, const Directive& region);

}  // namespace lambent::compiler::frontend::openmp
