#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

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
};

}  // namespace lambent::compiler
