#include "common/access_model.hpp"

#include "common/step_evaluator.hpp"

namespace lambent::detail {
namespace {

constexpr std::size_t most_digits = 8;

void split(std::vector<Digit>& digits, std::size_t position, Wide radix) {
  Digit& high = digits[position];
  const Digit low{high.dimension, high.weight, {0, radix - 1}, false};
  high.weight *= radix;
  high.values = {high.values.low / radix, high.values.high / radix};
  digits.push_back(low);
}

}  // namespace

Bounds AccessShape::hull() const {
  Bounds bytes{start, start + pattern->size - 1};
  for (const Axis& axis : digits) bytes = bytes + axis.span();
  for (const Axis& axis : repeats) bytes = bytes + axis.span();
  return bytes;
}

AccessModel::AccessModel(const PatternTables& tables, std::span<const std::uint64_t> values, const ItemSpace& items) {
  for (std::size_t dimension = 0; dimension < items.dimensions; ++dimension)
    digits_.push_back({dimension, 1, items.indices[dimension], true});
  for (std::size_t dimension = 0; items.group && dimension < items.dimensions; ++dimension) {
    if ((*items.group)[dimension] > 1) split(digits_, dimension, (*items.group)[dimension]);
  }
  StepEvaluator evaluator(tables, values, items);
  shapes_.reserve(tables.patterns.size());
  while (shapes_.size() < tables.patterns.size()) {
    shapes_.push_back(evaluator.shape_of(tables.patterns[shapes_.size()], digits_));
    if (!evaluator.wanted_split || digits_.size() == most_digits) continue;
    split(digits_, evaluator.wanted_split->digit, evaluator.wanted_split->radix);
    shapes_.clear();
  }
}

Bounds AccessModel::indices_spanned(const AccessShape& shape, std::size_t dimension) const {
  Bounds indices;
  for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
    if (digits_[digit].dimension == dimension) indices = indices + shape.digits[digit].values * digits_[digit].weight;
  }
  return indices;
}

std::optional<AccessShape> AccessModel::surely_within(const AccessShape& shape) const {
  AccessShape inner = shape;
  for (std::size_t position = 0; position < digits_.size(); ++position) {
    const Digit& digit = digits_[position];
    if (!digit.is_highest) continue;
    Bounds& values = inner.digits[position].values;
    const Bounds all = indices_spanned(shape, digit.dimension), own = values * digit.weight;
    const Bounds& allowed = shape.indices[digit.dimension];
    values = values.intersection(Bounds{allowed.low - (all.low - own.low), allowed.high - (all.high - own.high)} /
                                 digit.weight);
    if (values.empty()) return std::nullopt;
  }
  return inner;
}

std::optional<std::vector<Axis>> AccessModel::exact_axes(const AccessShape& shape) const {
  if (!shape.is_sure() || !shape.is_exact) return std::nullopt;
  std::vector<Axis> axes = shape.repeats;
  for (std::size_t dimension = 0; dimension < shape.indices.size(); ++dimension) {
    const Bounds spanned = indices_spanned(shape, dimension);
    const bool is_clipped = !shape.indices[dimension].contains(spanned);
    std::optional<Wide> scale;
    for (std::size_t position = 0; position < digits_.size(); ++position) {
      const Digit& digit = digits_[position];
      const Axis& axis = shape.digits[position];
      if (digit.dimension != dimension) continue;
      if (!is_clipped) {
        axes.push_back(axis);
        continue;
      }
      // The indices cut through the digits, so those must make up the whole index again.
      if (!scale) scale = axis.stride / digit.weight;
      if (axis.stride != *scale * digit.weight || (!digit.is_highest && axis.values != digit.values))
        return std::nullopt;
    }
    if (scale) axes.push_back({*scale, spanned.intersection(shape.indices[dimension])});
  }
  if (std::ranges::any_of(axes, [](const Axis& axis) { return axis.values.empty(); })) return std::nullopt;
  return axes;
}

}  // namespace lambent::detail
