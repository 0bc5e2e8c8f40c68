// A kernel that stands in for code on threads must do just what they would have done. See detail::kernel_rule.
#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

#include <lambent/detail/optional_kernels.hpp>

namespace lambent::compiler {

class Rules {
 public:
  // Takes their markers from a kernel that has just been extracted.
  Rules(llvm::Function& item, const CaptureTree& tree, Diagnostics& diagnostics);

  // For an optimised kernel that has its access patterns. Reports what no launch could prove, and marks what each must.
  void apply(Kernel& kernel, Diagnostics& diagnostics) const;

  bool keeps_outer_loop() const { return covers(detail::kernel_rule::keeps_outer_loop, ""); }

 private:
  bool covers(detail::kernel_rule rule, llvm::StringRef path) const;
  void check_writes(Kernel& kernel, unsigned array, Diagnostics& diagnostics) const;

  std::vector<std::pair<detail::kernel_rule, std::string>> rules_;
  bool is_optional_;
};

}  // namespace lambent::compiler
