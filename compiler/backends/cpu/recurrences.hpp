#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Where a step loads what the step before has stored, as in a[i] = f(a[i - 1]), hands that on in a variable. The step
// then does not wait for memory, and what is left of its accesses may be transposed. The loops must be simplified.
void carry_recurrences(llvm::Function& item);

}  // namespace lambent::compiler::cpu
