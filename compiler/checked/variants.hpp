// The steps of a checked kernel, from its flattening on.
#pragma once

#include "captures/array_tags.hpp"
#include "ir/diagnostics.hpp"
#include "ir/kernel_forms.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Adds the checks, and optimises. The general form has them all.
KernelForms optimize_checked(Kernel kernel, std::optional<Kernel> dry_run, ArrayTags tags, PassRunner& passes,
                             const Diagnostics& diagnostics);

// Tells the user of those whose bounds no check knows.
void name_unchecked_arrays(const Interface& interface, const Diagnostics& diagnostics);

}  // namespace lambent::compiler
