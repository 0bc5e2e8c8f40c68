#pragma once

#include "ir/kernel.hpp"

#include <llvm/ADT/DenseMap.h>

namespace lambent::compiler {

// Which values of a flattened kernel are the same for all items of a launch, and at all times.
class Uniformity {
 public:
  explicit Uniformity(const Kernel& kernel) : kernel_(kernel) {}

  bool is_uniform(const llvm::Value* value, unsigned depth = 0);

 private:
  bool reads_unwritten_memory(const llvm::Value& pointer) const;

  const Kernel& kernel_;
  llvm::DenseMap<const llvm::Value*, bool> known_;
};

}  // namespace lambent::compiler
