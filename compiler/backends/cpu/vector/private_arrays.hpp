// Every lane needs its own copy of an item's variables. Where it can, element k of all the copies stands together, so
// that an index which the items share makes a contiguous access.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Rewrites the accesses through `variable` for such a layout, in which `copies` of each element follow one another.
// Returns the size of an element, or nothing, with no change, if the variable is not used as an array of one size.
std::optional<std::uint64_t> interleave_copies(llvm::Value& variable, llvm::Align alignment, llvm::Value& copies);

// Afterwards `alloca T, n` stands for n Ts for each lane, with neighbouring lanes one T apart, and llvm.vscale for the
// number of lanes. Returns the bytes that one lane needs.
std::uint64_t lay_out_private_arrays(llvm::Function& function);

}  // namespace lambent::compiler::cpu
