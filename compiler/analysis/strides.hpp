// Which way accesses run through memory, as an index or a loop advances. It is a guess, and only for choosing a
// rewrite.
#pragma once

#include "analysis/lane_shape.hpp"
#include "ir/loop_analyses.hpp"

namespace lambent::compiler {

class Strides {
 public:
  // As these arguments of the function grow by 1.
  Strides(llvm::Function& function, llvm::ArrayRef<const llvm::Argument*> indices);
  // From one step of the loop to the next.
  Strides(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

  lanes::Shape operator()(const llvm::Value* value) const;

  // Of a load or a store, and false of anything else.
  bool stays(const llvm::Instruction& access) const;
  bool runs_along_memory(const llvm::Instruction& access) const;
  bool leaps(const llvm::Instruction& access) const;

 private:
  void infer(const llvm::Instruction& instruction);

  llvm::DenseMap<const llvm::Value*, lanes::Shape> shapes_;
};

}  // namespace lambent::compiler
