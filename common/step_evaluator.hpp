// Runs the steps of one access on affine forms, narrowing the items by its guards.
#pragma once

#include "common/access_model.hpp"

namespace lambent::detail {

class StepEvaluator {
 public:
  struct Split {
    std::size_t digit;
    Wide radix;
  };

  StepEvaluator(const PatternTables& tables, std::span<const std::uint64_t> values, const ItemSpace& items)
      : tables_(tables), values_(values), items_(items) {}

  AccessShape shape_of(const access_pattern& pattern, std::span<const Digit> digits);

  // A division of the last shape would have been exact with this digit cut in two.
  std::optional<Split> wanted_split;

 private:
  struct Variable {
    Bounds values;
    bool is_guess = false;  // an item may take only some of the values
    int shared_step = -1;
  };
  struct Division {
    Affine quotient;
    Affine remainder;
  };

  Affine evaluate(std::int64_t step);
  Affine compute(int number);
  Affine digits_of(std::size_t number) const;
  Affine variable(Variable described);
  Affine guess(Bounds values) { return values.is_point() ? Affine(values.low) : variable({values, true}); }
  Bounds bounds_of(const Affine& form) const;
  bool is_modest(const Affine& form) const;

  Affine sum(Affine left, const Affine& right, Wide factor = 1);
  Affine product(const Affine& left, const Affine& right);
  Affine in_type(Affine form, unsigned bits, Wide lowest);
  Affine truncated_division(const Affine& left, const Affine& right, bool wants_remainder);
  Division divide_down(const Affine& form, Wide divisor);
  void ask_for_split(const Affine& form, Wide divisor);
  Affine extreme(const Affine& left, const Affine& right, bool is_least);

  void pass(std::int32_t guard);
  void require(const Affine& form, Bounds allowed);
  void require_not_zero(const Affine& form);
  bool narrow_whole_index(const Affine& form, Bounds allowed);
  void doubt() { shape_.presence = std::min(shape_.presence, Presence::maybe); }

  const PatternTables& tables_;
  std::span<const std::uint64_t> values_;
  const ItemSpace& items_;
  std::span<const Digit> digits_;
  std::vector<Variable> variables_;  // the digits come first
  std::vector<std::pair<std::int64_t, Affine>> known_;
  AccessShape shape_;
};

}  // namespace lambent::detail
