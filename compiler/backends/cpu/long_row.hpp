// The vector loop over a row of a plain range. Masked vectors take the items up to where the stores are aligned, those
// at narrow borders, and the last few. Unmasked ones take the rest.
#pragma once

#include "backends/cpu/function_builder.hpp"
#include "backends/cpu/vector/interior.hpp"
#include "backends/cpu/vector/vector_unit.hpp"

namespace lambent::compiler::cpu {

class LongRow {
 public:
  // The item's arguments at an i64 position in the row.
  using ArgumentsAt = llvm::function_ref<llvm::SmallVector<llvm::Value*>(llvm::Value* position)>;

  LongRow(const Divergence& item, const Interface& interface, PassRunner& passes, unsigned aligned_steps);

  const bool has_totals;  // of shared updates

  // Of the code that unmasked vectors run.
  const Divergence& usual_shapes() const { return interior_.shapes() ? *interior_.shapes() : item_; }

  // Whether an item reads one array in more rows than a stencil in a plane does.
  bool reads_many_rows() const { return has_many_rows_; }
  bool tests_its_index() const { return interior_.has_more_than_wraps(); }
  // Of the store to which it aligns its vectors; 0 if there is none.
  unsigned items_in_a_line() const;

  void emit(FunctionBuilder& builder, VectorUnit unit, Width width, llvm::Value* length,
            ArgumentsAt arguments_at) const;
  // For items that run one by one, from the one with these arguments.
  void emit_prefetches_for_run(FunctionBuilder& builder, unsigned items, llvm::SmallVector<llvm::Value*> first) const;

 private:
  llvm::Value* emit_head_length(FunctionBuilder& builder, Width width, llvm::Value* length,
                                llvm::ArrayRef<llvm::Value*> arguments) const;

  // From `start` up to a border, or to the last whole vector before `limit`. Returns where it has stopped.
  llvm::Value* emit_unmasked(FunctionBuilder& builder, VectorUnit unit, Width width, llvm::Value* start,
                             llvm::Value* limit, ArgumentsAt arguments_at) const;
  void emit_prefetches(FunctionBuilder& builder, Width width, llvm::ArrayRef<llvm::Value*> arguments) const;

  const Divergence& item_;
  std::uint64_t aligned_steps_;
  bool has_row_index_;  // as its last parameter but one
  Interior interior_;
  llvm::StoreInst* leading_store_;
  llvm::SmallVector<llvm::Value*> input_streams_;  // of the usual shapes
  bool has_many_rows_ = false;
};

}  // namespace lambent::compiler::cpu
