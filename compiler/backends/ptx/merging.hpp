#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::ptx {

// Merges a thread's neighbouring loads, or stores, where their offset in the array is a multiple of their joint size,
// as with a[4 * i] to a[4 * i + 3]. A subspan may start at any element, so the wide access is made only after a test of
// the array's address. This must be the last pass: InstCombine would join the two sides of that test again.
// With `tests_each_address` it merges at any offset, and a thread tests its own addresses.
void merge_accesses(llvm::Function& entry, bool tests_each_address);

}  // namespace lambent::compiler::ptx
