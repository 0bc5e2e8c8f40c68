#pragma once

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/ADT/DenseMap.h>

namespace lambent::compiler::opencl {

// The frame of every pass that replaces each value of some type with parts of other types. It visits definitions
// before their uses, and does phis and selects itself. The function must have no unreachable blocks.
class ValueSplitter {
 public:
  using Parts = llvm::SmallVector<llvm::Value*, 4>;
  using Types = llvm::SmallVector<llvm::Type*, 4>;

  explicit ValueSplitter(llvm::Function& function) : builder(function.getContext()), function_(function) {}
  virtual ~ValueSplitter() = default;

  void run();

 protected:
  virtual bool splits(llvm::Type* type) const = 0;
  virtual Types part_types(llvm::Value& value) = 0;
  virtual Parts split_constant(llvm::Constant& constant) = 0;
  // Emits what `instruction` does. Returns the parts of its result, or the one value if its type is not split.
  virtual Parts lower(llvm::Instruction& instruction) = 0;
  // The parts of an operand in the form that the phi or select `merge` has.
  virtual Parts parts_for(llvm::Value* operand, llvm::Instruction& /*merge*/) { return parts(operand); }

  // A value whose type is not split is its own one part.
  Parts parts(llvm::Value* value);

  Builder builder;

 private:
  Parts split(llvm::Instruction& instruction);
  void complete(llvm::PHINode& phi);

  llvm::Function& function_;
  llvm::DenseMap<llvm::Value*, Parts> parts_;
};

}  // namespace lambent::compiler::opencl
