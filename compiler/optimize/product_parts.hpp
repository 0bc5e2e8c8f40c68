#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Takes the marks out of a matmul's kernel, and returns its three functions as optimised kernels, or else none. This
// must come before the optimiser, which would mix them with the loop.
//
// A factor's indices are its line and its term, and it ends in Builtin::ends_factor. The last step has the kernel's
// indices, and Builtin::ends_sum gives it the sum.
std::vector<Kernel> split_off_product(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler
