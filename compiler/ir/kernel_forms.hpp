#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// One whose loops have become dimensions. Its patterns and these are those of a detail::collapse_plan.
struct CollapsedKernel {
  Kernel kernel = {};
  std::vector<detail::footprint_step> steps;
  std::vector<std::int64_t> last_indices = {};
  std::vector<unsigned> line_tags = {};  // of the loops
};

// An optimised kernel, and the others that share its interface.
struct KernelForms {
  struct Guarded {
    Kernel kernel;
    std::uint32_t guard;  // of detail::variant_guard
  };

  Kernel general;
  std::vector<Guarded> faster = {};  // the fastest first
  std::optional<Kernel> instrumented = {};
  std::optional<Kernel> dry_run = {};
  std::vector<Kernel> product_parts = {};  // see optimize/product_parts.hpp
  std::optional<CollapsedKernel> collapsed = {};
};

}  // namespace lambent::compiler
