#pragma once

#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// The host's ABI passes a struct in 64-bit pieces. If one struct lies inside another, those may straddle each other,
// and then SROA leaves the variable in memory. This cuts them into 32-bit words, and tries again.
void promote_straddled_variables(llvm::Function& function, PassRunner& passes);

}  // namespace lambent::compiler
