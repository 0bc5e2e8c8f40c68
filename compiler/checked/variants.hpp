// The steps of a checked kernel, from its flattening on.
#pragma once

#include "captures/array_tags.hpp"
#include "ir/diagnostics.hpp"
#include "ir/kernel_forms.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Adds the checks, and optimises. The general form has them all.
KernelForms optimize_checked(Kernel kernel, ArrayTags tags, PassRunner& passes, const Diagnostics& diagnostics);

}  // namespace lambent::compiler
