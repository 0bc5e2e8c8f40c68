#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler::gpu {

// Replaces a load from an array that does not change by an earlier one from the same place, however the two addresses
// are spelt: one item's `a[i + n]` is the `a[i]` of the next row's.
void merge_equal_loads(Kernel& kernel);

// Whether it is a load from such an array.
bool reads_constant_array(const llvm::Instruction& instruction, const Kernel& kernel);

}  // namespace lambent::compiler::gpu
