// Translates numbers from LLVM's closed forms into the steps of detail/footprint.hpp. Whatever it does not understand
// becomes a guess: a constant interval that holds all that the number could be.
#pragma once

#include "analysis/uniformity.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lambent::compiler {

using Step = std::int64_t;

class StepWriter {
 public:
  using Operation = detail::footprint_operation;

  StepWriter(const Kernel& kernel, llvm::ScalarEvolution& evolution, Uniformity& uniformity, std::size_t most_steps)
      : kernel_(kernel), evolution_(evolution), uniformity_(uniformity), most_steps_(most_steps) {}

  std::vector<detail::footprint_step> steps;

  Step emit(Operation operation, std::int64_t first, std::int64_t second = 0, unsigned bits = 0);
  Step constant(std::int64_t low, std::int64_t high);
  // Modulo the size of its type.
  Step translate(const llvm::SCEV* number);
  Step exact(const llvm::SCEV* number, bool is_signed);
  Step up_to(const llvm::SCEV* count);

  bool is_guess(Step step) const { return guesses_.contains(step); }
  bool is_full() const { return steps.size() > most_steps_; }

 private:
  static constexpr unsigned max_expression_depth = 48;

  Step guess(Step step);
  Step anything();
  unsigned bits_of(const llvm::SCEV* number) const;
  Step possible_values(const llvm::SCEV* number);
  Step fold(Operation operation, llvm::ArrayRef<const llvm::SCEV*> operands,
            std::optional<bool> is_signed = std::nullopt);
  const llvm::SCEV* cancel_minima(const llvm::SCEV* sum);
  std::optional<Step> iteration_of(const llvm::Loop& loop);
  std::optional<Step> translate_form(const llvm::SCEV* number);
  std::optional<Step> translate_recurrence(const llvm::SCEVAddRecExpr& recurrence);
  std::optional<Step> translate_value(llvm::Value& value);

  const Kernel& kernel_;
  llvm::ScalarEvolution& evolution_;
  Uniformity& uniformity_;
  std::size_t most_steps_;
  llvm::DenseMap<const llvm::SCEV*, Step> known_;
  llvm::DenseMap<const llvm::Loop*, Step> iterations_;
  llvm::DenseSet<Step> guesses_;
  unsigned depth_ = 0;
};

}  // namespace lambent::compiler
