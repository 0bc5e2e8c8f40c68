#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Works out the `long double` arithmetic that depends only on constants, such as <random> has in every real-valued
// distribution. LLVM does not evaluate its maths calls, nor unroll a loop for its sake.
void fold_long_double(llvm::Function& function, PassRunner& passes);

}  // namespace lambent::compiler
