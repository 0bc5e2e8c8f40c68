// Which values and branches the items of a vector share. Each depends on the other, so both are found together.
#pragma once

#include "backends/cpu/vector/schedule.hpp"
#include "backends/cpu/vector/shape.hpp"

namespace lambent::compiler::cpu {

// For a function whose argument at `from_end` (1 is the last) counts along the lanes, while the others stay.
std::vector<Shape> shapes_along(const llvm::Function& function, unsigned from_end = 1);

class Divergence {
 public:
  // The function must be in normal form, and stay unchanged while this lives.
  Divergence(llvm::Function& function, llvm::ArrayRef<Shape> arguments);

  llvm::Function& function() const { return function_; }
  const Schedule& schedule() const { return schedule_; }

  // The shape of a value. An instruction without a result is uniform if one execution serves all lanes.
  Shape operator()(const llvm::Value* value) const;
  bool branches_apart(const llvm::BasicBlock& block) const;

 private:
  Shape infer(const llvm::Instruction& instruction) const;
  bool update_shapes();

  llvm::Function& function_;
  Schedule schedule_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

}  // namespace lambent::compiler::cpu
