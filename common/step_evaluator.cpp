#include "common/step_evaluator.hpp"

namespace lambent::detail {
namespace {

constexpr Wide half_of_all_words = Wide{1} << 63;
// Modulo 2^64, and so modulo any smaller power of two.
constexpr Bounds any_word{-half_of_all_words, half_of_all_words - 1};
constexpr Wide beyond_any_form = Wide{1} << 120;
// No container is as long, so places in different ones never meet.
constexpr Wide container_spacing = Wide{1} << 40;

Bounds at_corners(Bounds left, Bounds right, auto&& operation) {
  const auto [low, high] = std::minmax({operation(left.low, right.low), operation(left.low, right.high),
                                        operation(left.high, right.low), operation(left.high, right.high)});
  return {low, high};
}

Wide largest_magnitude(Bounds values) { return std::max(-values.low, values.high); }

}  // namespace

AccessShape StepEvaluator::shape_of(const access_pattern& pattern, std::span<const Digit> digits) {
  digits_ = digits;
  wanted_split.reset();
  known_.clear();
  variables_.clear();
  for (const Digit& digit : digits) variables_.push_back({digit.values});
  shape_ = {.pattern = &pattern, .indices = items_.indices};
  if (shape_.has(pattern_is_certain)) shape_.presence = Presence::surely;

  pass(pattern.guard);
  if (pattern.offset < 0 || shape_.presence == Presence::never) return std::move(shape_);
  const Affine offset = evaluate(pattern.offset);
  shape_.is_known = shape_.is_exact = true;
  shape_.start = offset.constant;
  shape_.digits.reserve(digits.size());
  for (std::size_t digit = 0; digit < digits.size(); ++digit) shape_.digits.push_back({0, variables_[digit].values});
  for (const auto& [number, factor] : offset.terms()) {
    if (const Variable& each = variables_[number]; static_cast<std::size_t>(number) < digits.size()) {
      shape_.digits[number].stride = factor;
    } else {
      shape_.repeats.push_back({factor, each.values, each.shared_step});
      shape_.is_exact &= !each.is_guess;
    }
  }
  return std::move(shape_);
}

Affine StepEvaluator::evaluate(std::int64_t step) {
  for (const auto& [number, form] : known_) {
    if (number == step) return form;
  }
  const Affine form = compute(static_cast<int>(step));
  known_.emplace_back(step, form);
  return form;
}

Affine StepEvaluator::compute(int number) {
  using enum footprint_operation;
  const footprint_step& step = tables_.steps[number];
  switch (step.operation) {
    case constant: return guess({step.first, step.second});
    case value: return Affine(static_cast<std::int64_t>(values_[step.first]));
    case index: return digits_of(step.first);
    default: break;
  }
  Affine left = evaluate(step.first);
  const Bounds values = bounds_of(left);
  switch (step.operation) {
    case as_signed: return in_type(left, step.bits, -(Wide{1} << (step.bits - 1)));
    case as_unsigned: return in_type(left, step.bits, 0);
    case every_iteration:
    case some_iterations:
      if (values.high < 0) shape_.presence = Presence::never;
      if (values.low < 0) doubt();
      return variable({{0, std::max<Wide>(values.high, 0)}, step.operation == some_iterations || !values.is_point()});
    case same_for_all: return values.is_point() ? left : variable({values, true, number});
    case power_of_two: {
      const auto power = [](Wide exponent) { return Wide{1} << static_cast<int>(std::clamp<Wide>(exponent, 0, 63)); };
      return guess({power(values.low), power(values.high)});
    }
    default: break;
  }
  const Affine right = evaluate(step.second);
  switch (step.operation) {
    case add: return sum(left, right);
    case multiply: return product(left, right);
    case divide:
    case remainder: return truncated_division(left, right, step.operation == remainder);
    case min:
    case max: return extreme(left, right, step.operation == min);
    case in_container: {
      Affine place = right;
      return place.add(left, container_spacing) ? place : guess({-beyond_any_form, beyond_any_form});
    }
    default: return guess(values.hull(bounds_of(right)));
  }
}

// Over an nd_range, the digits at least as heavy as the group's extent make up its id, and the others the item's.
Affine StepEvaluator::digits_of(std::size_t number) const {
  const std::size_t dimension = number % items_.dimensions;
  const bool is_local = number >= items_.dimensions;
  const Wide extent = items_.group ? (*items_.group)[dimension] : 1;
  Affine form;
  for (int position = 0; const Digit& digit : digits_) {
    if (digit.dimension == dimension && (digit.weight < extent) == is_local)
      form.add(Affine::Term{position, is_local ? digit.weight : digit.weight / extent});
    ++position;
  }
  return form;
}

Affine StepEvaluator::variable(Variable described) {
  Affine form;
  form.add(Affine::Term{static_cast<int>(variables_.size()), 1});
  variables_.push_back(described);
  return form;
}

Bounds StepEvaluator::bounds_of(const Affine& form) const {
  Bounds values{form.constant, form.constant};
  for (const auto& [number, factor] : form.terms()) values = values + variables_[number].values * factor;
  return values;
}

// Whether it can be multiplied by another such.
bool StepEvaluator::is_modest(const Affine& form) const {
  Wide size = magnitude(form.constant);
  for (const auto& [number, factor] : form.terms())
    size += magnitude(factor) * std::max<Wide>(largest_magnitude(variables_[number].values), 1);
  return size <= half_of_all_words;
}

Affine StepEvaluator::sum(Affine left, const Affine& right, Wide factor) {
  const Bounds values = bounds_of(left) + bounds_of(right) * factor;
  if (largest_magnitude(values) > 8 * half_of_all_words) return guess(any_word);
  return left.add(right, factor) ? left : guess(values);
}

Affine StepEvaluator::product(const Affine& left, const Affine& right) {
  if (!is_modest(left) || !is_modest(right)) return guess(any_word);
  const Bounds some = bounds_of(left), others = bounds_of(right);
  const Bounds values = at_corners(some, others, [](Wide a, Wide b) { return a * b; });
  if (largest_magnitude(values) > 2 * half_of_all_words) return guess(any_word);
  if (!some.is_point() && !others.is_point()) return guess(values);
  const bool scales_right = left.terms().empty() || !others.is_point();
  Affine scaled;
  scaled.add(scales_right ? right : left, scales_right ? some.low : others.low);
  return scaled;
}

// The number that `form` stands for, in the type whose 2^bits values start at `lowest`.
Affine StepEvaluator::in_type(Affine form, unsigned bits, Wide lowest) {
  const Wide count = Wide{1} << bits;
  const Bounds values = bounds_of(form);
  if (const Wide low = lowest + ((values.low - lowest) & (count - 1));
      low + (values.high - values.low) < lowest + count) {
    form.constant += low - values.low;
    return form;
  }
  // A narrow type is how LLVM writes `i & 3`.
  if (bits >= 32) return guess({lowest, lowest + count - 1});
  const Affine remainder = divide_down(form, count).remainder;
  const Bounds bounds = bounds_of(remainder);
  if (bounds.high < lowest + count) return remainder;
  if (bits == 1) return sum(Affine(), remainder, -1);
  return guess({lowest, lowest + count - 1});
}

Affine StepEvaluator::truncated_division(const Affine& left, const Affine& right, bool wants_remainder) {
  const Bounds values = bounds_of(left), divisors = bounds_of(right);
  if (divisors.is_point() && divisors.low > 0 && values.low >= 0) {
    const Division division = divide_down(left, divisors.low);
    return wants_remainder ? division.remainder : division.quotient;
  }
  const bool may_be_zero = divisors.contains({0, 0});
  if (!wants_remainder) {
    return guess(may_be_zero ? Bounds{-largest_magnitude(values), largest_magnitude(values)}
                             : at_corners(values, divisors, [](Wide a, Wide b) { return a / b; }));
  }
  if (values.is_point() && divisors.is_point() && !may_be_zero) return Affine(values.low % divisors.low);
  const Wide largest = std::max<Wide>(largest_magnitude(divisors) - 1, 0);
  return guess({values.low < 0 ? -largest : 0, values.high > 0 ? largest : 0});
}

StepEvaluator::Division StepEvaluator::divide_down(const Affine& form, Wide divisor) {
  Affine quotient, rest(form.constant);
  for (const auto& [number, factor] : form.terms()) {
    if (factor % divisor == 0) {
      quotient.add(Affine::Term{number, factor / divisor});
    } else {
      rest.add(Affine::Term{number, factor});
    }
  }
  const Bounds values = bounds_of(rest), carried{floor_of(values.low, divisor), floor_of(values.high, divisor)};
  if (!carried.is_point()) {
    ask_for_split(rest, divisor);
    return {sum(quotient, guess(carried)), guess({0, divisor - 1})};
  }
  quotient.constant = carried.low;
  rest.constant -= carried.low * divisor;
  return {quotient, rest};
}

void StepEvaluator::ask_for_split(const Affine& form, Wide divisor) {
  for (const auto& [number, factor] : form.terms()) {
    if (wanted_split || static_cast<std::size_t>(number) >= digits_.size() || divisor % factor != 0) continue;
    const Digit& digit = digits_[number];
    const Wide radix = divisor / magnitude(factor);
    if (digit.values.high >= radix && (digit.is_highest || (digit.values.high + 1) % radix == 0))
      wanted_split = Split{static_cast<std::size_t>(number), radix};
  }
}

// The result stays tied to the side that varies, so that `min(n, first + count) - first` is at most `count`.
Affine StepEvaluator::extreme(const Affine& left, const Affine& right, bool is_least) {
  const bool is_tied_to_left = left.terms().size() >= right.terms().size();
  const Affine &tied = is_tied_to_left ? left : right, &other = is_tied_to_left ? right : left;
  const Bounds distance = bounds_of(sum(other, tied, -1));
  if (is_least ? distance.high <= 0 : distance.low >= 0) return other;
  if (is_least ? distance.low >= 0 : distance.high <= 0) return tied;
  return sum(tied, guess(is_least ? Bounds{distance.low, 0} : Bounds{0, distance.high}));
}

void StepEvaluator::pass(std::int32_t number) {
  if (number < 0) return;
  const access_guard& guard = tables_.guards[number];
  pass(guard.outer);
  if (shape_.presence == Presence::never) return;
  const Affine left = evaluate(guard.left), right = evaluate(guard.right);
  Affine lead = right;
  if (!lead.add(left, -1)) return doubt();
  switch (guard.test) {
    case guard_test::equal: return require(lead, {0, 0});
    case guard_test::unequal: return require_not_zero(lead);
    case guard_test::unsigned_less:
    case guard_test::unsigned_at_most:
      if (bounds_of(right).low < 0) return doubt();
      require(left, {0, beyond_any_form});
      break;
    default: break;
  }
  const bool is_strict = guard.test == guard_test::less || guard.test == guard_test::unsigned_less;
  require(lead, {is_strict ? 1 : 0, beyond_any_form});
}

void StepEvaluator::require(const Affine& form, Bounds allowed) {
  const Bounds values = bounds_of(form);
  if (allowed.contains(values)) return;
  if (allowed.intersection(values).empty()) {
    shape_.presence = Presence::never;
    return;
  }
  const auto varies = [&](Affine::Term term) { return !variables_[term.variable].values.is_point(); };
  if (std::ranges::count_if(form.terms(), varies) > 1) {
    if (!narrow_whole_index(form, allowed)) doubt();
    return;
  }
  const auto [number, factor] = *std::ranges::find_if(form.terms(), varies);
  Variable& narrowed = variables_[number];
  const Wide rest = values.low - (narrowed.values * factor).low;
  const Bounds left = narrowed.values.intersection((allowed - Bounds{rest, rest}) / factor);
  if (narrowed.is_guess) doubt();
  if (left.empty()) {
    shape_.presence = Presence::never;
  } else {
    narrowed.values = left;
  }
}

void StepEvaluator::require_not_zero(const Affine& form) {
  const Bounds values = bounds_of(form);
  if (values.low >= 0) return require(form, {1, beyond_any_form});
  if (values.high <= 0) return require(form, {-beyond_any_form, -1});
  doubt();
}

// For a multiple of one index, written in all its digits.
bool StepEvaluator::narrow_whole_index(const Affine& form, Bounds allowed) {
  const auto is_digit = [&](Affine::Term term) { return static_cast<std::size_t>(term.variable) < digits_.size(); };
  if (!std::ranges::all_of(form.terms(), is_digit)) return false;
  const Affine::Term first = form.terms().front();
  const std::size_t dimension = digits_[first.variable].dimension;
  const Wide scale = first.factor / digits_[first.variable].weight;
  const auto is_scaled = [&](Affine::Term term) {
    return digits_[term.variable].dimension == dimension && term.factor == scale * digits_[term.variable].weight;
  };
  if (!std::ranges::all_of(form.terms(), is_scaled) ||
      std::ranges::count(digits_, dimension, &Digit::dimension) != std::ssize(form.terms())) {
    return false;
  }
  Bounds& indices = shape_.indices[dimension];
  indices = indices.intersection((allowed - Bounds{form.constant, form.constant}) / scale);
  if (indices.empty()) shape_.presence = Presence::never;
  return true;
}

}  // namespace lambent::detail
