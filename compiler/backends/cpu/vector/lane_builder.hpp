// Builds the vector code for a scalar function, and remembers what stands for each of its values.
#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "backends/cpu/vector/vector_unit.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {

using Parts = llvm::SmallVector<llvm::Value*, 4>;

class LaneBuilder : public llvm::IRBuilder<> {
 public:
  LaneBuilder(const Divergence& shapes, VectorUnit unit, Width width, bool is_partial, llvm::Function& function);

  const Divergence& shape_of;
  const VectorUnit unit;
  const Width width;
  const bool is_partial;  // see widen
  // The lanes that run the code now being built. An inactive lane of any other vector may be poison.
  Parts mask;

  // A linear value has one part, the scalar for lane 0, which is right even if that lane is inactive.
  void define(const llvm::Value& original, Parts parts) { parts_[&original] = std::move(parts); }
  llvm::Value* scalar(llvm::Value* original) const;
  Parts vectors(llvm::Value* original);
  // The scalar if it is uniform, and otherwise one of its vectors.
  llvm::Value* operand(llvm::Value* original, unsigned part);

  // Structures become structures of vectors.
  llvm::Type* vector_type(llvm::Type* type) const;
  Parts each_part(llvm::function_ref<llvm::Value*(unsigned part)> build) const;
  Parts filled(llvm::Constant* element) const;
  llvm::Value* joined(llvm::ArrayRef<llvm::Value*> vectors);
  // The vectors base, base + stride, ...
  Parts sequence(llvm::Value* base, std::int64_t stride);
  // Copies an instruction without the promises that hold only where it stood.
  llvm::Instruction* copy(const llvm::Instruction& original, llvm::function_ref<llvm::Value*(llvm::Value*)> operand);

  bool is_full() const;
  llvm::Value* any_lane(const Parts& flags);
  llvm::Value* all_lanes(const Parts& flags);
  // Whether the flag is set in every active lane.
  llvm::Value* all_active(const Parts& flags);
  // An integer with a bit for each active lane.
  llvm::Value* mask_bits();
  llvm::Value* lane_of(llvm::Value* original, llvm::Value* lane);

  // Runs `usual` if the condition holds, and else `rare`. A null condition holds.
  Parts choose(llvm::Value* condition, llvm::function_ref<Parts()> usual, llvm::function_ref<Parts()> rare);
  // Keeps the new block next to the current one.
  llvm::BasicBlock* add_block(const llvm::Twine& name);
  llvm::AllocaInst* add_variable(llvm::Type* type, llvm::Align alignment, const llvm::Twine& name);

 private:
  llvm::DenseMap<const llvm::Value*, Parts> parts_;
};

}  // namespace lambent::compiler::cpu
