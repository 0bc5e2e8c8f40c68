// What a launch needs to know of a matmul's functions. See detail::product_plan.
#pragma once

#include "ir/kernel.hpp"

#include <lambent/detail/tensor_product.hpp>

namespace lambent::compiler::ptx {

struct FactorPlan {
  std::int64_t array = -1;
  bool runs_along_terms = false;
  std::vector<detail::affine_steps> offsets;
};

struct ProductPlan {
  detail::tensor::format format = {};
  bool is_turned = false;
  std::vector<detail::footprint_step> steps;
  std::int64_t terms = -1;
  std::array<FactorPlan, 2> sides;

  // Which of the user's factors gives that side, and so which of the indices counts its lines.
  unsigned factor_of(unsigned side) const { return is_turned ? 1 - side : side; }
  std::string describe() const;
};

// For the parts that split_off_product gives.
std::optional<ProductPlan> plan_tensor_product(llvm::ArrayRef<Kernel> parts);

}  // namespace lambent::compiler::ptx
