#pragma once

#include "backends/ptx/factors.hpp"
#include "backends/ptx/levels.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::ptx {

// Puts a matmul's three functions into library/tensor_product.cpp, which gives a kernel over groups with the values of
// detail/tensor_product.hpp. The parts must be for CUDA's triple already.
Kernel assemble_tensor_product(std::vector<Kernel> parts, const ProductPlan& plan, Level level, PassRunner& passes);

}  // namespace lambent::compiler::ptx
