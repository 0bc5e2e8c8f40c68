#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler::opencl {

// A set of these says where a pointer may point.
enum Target : unsigned { to_private = 1, to_global = 2, to_local = 4, to_nothing = 8 };
inline constexpr unsigned to_private_or_local = to_private | to_local;

// Private or local memory and anything else cannot share a pointer type. Nor can it share one with null, which is not 0
// there.
inline bool is_mixed(unsigned targets) { return (targets & to_private_or_local) && !llvm::isPowerOf2_32(targets); }

// Finds where each pointer may point, through phi and select. A pointer made from an integer may point wherever one
// that became an integer does.
class PointerTargets {
 public:
  explicit PointerTargets(llvm::Function& function);

  unsigned of(const llvm::Value* pointer) const;

  // Whether `value` converts a pointer only to subtract another of the same space, so that any numbering will do.
  bool is_for_difference(const llvm::Value* value) const;

  // Whether the operands must be compared as integers.
  bool compares_across_spaces(const llvm::ICmpInst& comparison) const;

  // The private objects whose addresses are needed as integers.
  llvm::ArrayRef<llvm::AllocaInst*> numbered_objects() const { return numbered_.getArrayRef(); }

 private:
  void propagate(llvm::Function& function, unsigned from_integers);
  unsigned number_objects(const llvm::Value* pointer);

  llvm::DenseMap<const llvm::Value*, unsigned> targets_;
  llvm::DenseSet<const llvm::Value*> for_difference_;
  llvm::SetVector<llvm::AllocaInst*> numbered_;
};

}  // namespace lambent::compiler::opencl
