// Lets arrays stay on a device across an OpenMP region that runs on threads: see the runtime's residency/loan.hpp.
#pragma once

#include "host/residency/effects.hpp"

namespace lambent::compiler::residency {

// To each team that runs only this module's code, and cannot launch. Call it before the checks are added.
void lend_arrays_to_teams(llvm::Module& host, Effects& effects);

}  // namespace lambent::compiler::residency
