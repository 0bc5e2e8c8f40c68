#pragma once

#include "ir/kernel_forms.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Optimises a kernel that is not checked, drops the parameters that it then leaves unused, finds its footprints, and
// makes the forms that are faster for some launches.
KernelForms optimize_plain(Kernel kernel, std::optional<Kernel> dry_run, PassRunner& passes);

}  // namespace lambent::compiler
