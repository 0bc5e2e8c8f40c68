#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel_forms.hpp"

namespace lambent::compiler {

inline constexpr llvm::StringLiteral advice_for_many_arrays =
    "join them into fewer, or keep them in a std::vector of vectors";

// Notes the private and local memory of an optimised kernel in its interface.
void measure_memory(KernelForms& forms);

// Reports a measured kernel with more parameters or private memory than a GPU has.
void check_limits(const Kernel& kernel, Diagnostics& diagnostics);

}  // namespace lambent::compiler
