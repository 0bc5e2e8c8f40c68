// Runs a function for a row of consecutive items: a vector of them at a time where that pays, and else one by one.
#pragma once

#include "backends/cpu/function_builder.hpp"
#include "backends/cpu/instruction_set.hpp"
#include "backends/cpu/long_row.hpp"
#include "backends/cpu/vector/staged_runs.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "backends/report.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler::cpu {

class Row {
 public:
  using ArgumentsAt = llvm::function_ref<llvm::SmallVector<llvm::Value*>(llvm::Value* index)>;

  // `arguments` says how those of `item` change along the row. `scalar_hints` go on a loop over single items.
  Row(llvm::Function& item, llvm::ArrayRef<Shape> arguments, PassRunner& passes, llvm::MDNode* scalar_hints = nullptr);

  // For the rows of a plain range. Those of at least `aligned_steps` vectors or lines start by aligning their stores.
  void expect_long_rows(const Interface& interface, PassRunner& passes,
                        unsigned aligned_steps = tuning::aligned_row_steps);

  // For code that takes a small share of the time, and is not worth a second copy without masks.
  void treat_as_minor() { is_minor_ = true; }
  bool reads_many_rows() const { return long_row_ && long_row_->reads_many_rows(); }
  const Divergence& shapes() const { return *shapes_; }

  // For each item of a row that is no long one, as a guess. `length` is 0 if it is not fixed.
  std::optional<double> cycles(VectorUnit unit, std::uint64_t length) const;

  // Emits loops that call functions, which are left to be inlined.
  void emit(FunctionBuilder& builder, const InstructionSet& set, FunctionBuilder::Bounds bounds,
            ArgumentsAt arguments_at);

  // Where that pays, emits all the rows of a group of fixed extents, several at a time, and returns true.
  bool emit_in_lockstep(FunctionBuilder& builder, const InstructionSet& set, unsigned rows, unsigned length,
                        llvm::function_ref<llvm::SmallVector<llvm::Value*>(llvm::Value* row)> arguments_at);

  // Of all that has been emitted.
  void report(Report& report, llvm::StringRef subject, unsigned line_tag = 0) const;

 private:
  bool has_interior() const { return long_row_ && &long_row_->usual_shapes() != &*shapes_; }
  void emit_unstaged(FunctionBuilder& builder, const InstructionSet& set, FunctionBuilder::Bounds bounds,
                     ArgumentsAt arguments_at);
  void emit_in_runs(FunctionBuilder& builder, FunctionBuilder::Bounds bounds, ArgumentsAt arguments_at);

  llvm::Function& item_;
  llvm::MDNode* scalar_hints_;
  std::uint64_t private_bytes_ = 0;
  bool is_minor_ = false;
  std::optional<Divergence> shapes_;
  std::optional<LongRow> long_row_;
  std::optional<StagedRuns> staged_;
  std::optional<Divergence> staged_shapes_;

  struct Notes {
    llvm::SmallVector<std::string, 2> widths;
    llvm::SmallVector<llvm::StringRef, 2> scalar_sets;
    Report reasons;
  } notes_;
};

}  // namespace lambent::compiler::cpu
