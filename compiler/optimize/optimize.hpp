#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// The optimisations that every device wants, whatever -O the host has. Leaves the form that kernel.hpp promises.
void optimize(Kernel& kernel, PassRunner& passes);

// Far less, for code that is put together from optimised parts.
void tidy(Kernel& kernel, PassRunner& passes);

// For a back end other than PTX: leaves no builtins but those of groups and sub-groups.
void specialize_without_cuda(Kernel& kernel, PassRunner& passes);

// For a back end whose sub-groups are single items: leaves no builtins but barriers.
void specialize_for_single_lanes(Kernel& kernel, PassRunner& passes);

// A copy optimised for arrays that do not overlap, if the kernel reads one array after writing another.
std::optional<Kernel> specialize_for_disjoint_arrays(const Kernel& kernel, PassRunner& passes);

// A GPU reads a packed struct byte by byte, though its array is mostly aligned. This is the form for when it is, if
// that gains anything. Flags those arrays in `interface`.
std::optional<Kernel> specialize_for_aligned_arrays(const Kernel& kernel, Interface& interface, PassRunner& passes);

}  // namespace lambent::compiler
