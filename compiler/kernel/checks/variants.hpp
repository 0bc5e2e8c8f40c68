// The steps of a checked kernel, from its flattening on. detail::check_plan says when a launch runs which variant.
#pragma once

#include "kernel/checks/array_tags.hpp"
#include "kernel/diagnostics.hpp"
#include "kernel/kernel.hpp"
#include "kernel/pass_runner.hpp"

namespace lambent::compiler {

// Before the kernel is optimised.
void add_checks(Kernel& kernel, ArrayTags& tags, PassRunner& passes, const Diagnostics& diagnostics);

struct Variants {
  std::optional<Kernel> disjoint;
  std::optional<Kernel> watched;
};

// Optimises the kernel, and returns the others that share its interface.
Variants optimize_checked(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler
