#include "binding/collapse.hpp"

#include "addresses/footprint.hpp"
#include "binding/findings.hpp"
#include "common/conflicts.hpp"
#include "support/environment.hpp"

namespace lambent::detail {
namespace {

// Below these, the code for the items as they are written does as well.
constexpr std::int64_t shortest_collapsed_row = 32, fewest_collapsed_items = 1024;
constexpr std::int64_t longest_collapsed_loop = 1 << 30;

// Empty if a loop is too long for its index, or far more items seem to skip it than to run it.
std::optional<Extents> find_collapsed_extents(const collapse_plan& plan, std::span<const std::uint64_t> values,
                                              Extents extents) {
  Scratch scratch;
  const auto numbers = run_footprint(plan.numbers, values, ItemBox::of(extents, {0, extents.sizes[0]}), scratch);
  for (const std::int64_t step : plan.last_indices) {
    const auto [low, high] = numbers[step];
    if (high < 0 || high >= longest_collapsed_loop || low < -high - 1 ||
        __builtin_mul_overflow(extents.items, high + 1, &extents.items))
      return std::nullopt;
    extents.sizes[extents.dimensions++] = high + 1;
  }
  return extents;
}

// A test such as `i == 0` before the loops would leave nearly all idle.
bool keeps_items_busy(const AccessModel& model, const Extents& extents) {
  return std::ranges::any_of(model.shapes(), [&](const AccessShape& shape) {
    if (!shape.has(pattern_writes) || shape.presence == Presence::never) return false;
    const auto count = [](Bounds values) { return double(values.high - values.low + 1); };
    double by_digits = 1, by_indices = 1;
    for (const Axis& digit : shape.digits) by_digits *= count(digit.values);
    for (const Bounds& index : std::span(shape.indices).first(extents.dimensions)) by_indices *= count(index);
    return 4 * std::min(by_digits, by_indices) >= double(extents.items);
  });
}

// The patterns take it for granted that containers in different elements have different memory. So do vectors.
bool has_containers_apart(const Arguments& arguments) {
  if (arguments.lacks_nested) return false;
  if (arguments.nested.empty()) return true;
  for (const BoundArray& array : arguments.arrays) {
    if (!array.used()) continue;
    const auto is_alias = [&](const BoundArray& other) {
      return &other != &array && other.range.overlaps(array.range);
    };
    const auto may_share = [&](const NestedArray& each) {
      return each.path->kind != array_kind::begin_end || each.range.overlaps(array.range);
    };
    if (std::ranges::any_of(arguments.arrays, is_alias) || std::ranges::any_of(arguments.nested, may_share))
      return false;
  }
  return true;
}

}  // namespace

bool may_collapse(const collapse_plan& plan, const Arguments& arguments, const Extents& extents) {
  static const RewriteUse use = use_of_rewrite("LAMBENT_COLLAPSE");
  if (use == RewriteUse::never || !arguments.are_disjoint || extents.items == 0) return false;
  const std::optional<Extents> all = find_collapsed_extents(plan, arguments.values, extents);
  if (!all) return false;
  const bool is_large = all->used().back() >= shortest_collapsed_row && all->items >= fewest_collapsed_items;
  if ((!is_large && use != RewriteUse::always) || !has_containers_apart(arguments)) return false;

  Fingerprint key;
  for (const std::int64_t size : all->used()) key.add(size);
  key.add_values(arguments.values, plan.pattern_values);
  return 0 != key.findings(plan.findings, [&] {
    ItemSpace space{all->dimensions};
    std::ranges::transform(all->used(), space.indices.begin(), [](std::int64_t size) { return Bounds{0, size - 1}; });
    const AccessModel model({plan.pattern_steps, plan.guards, plan.patterns}, arguments.values, space);
    return (use == RewriteUse::always || keeps_items_busy(model, *all)) &&
           iterations_keep_apart(model, extents.dimensions);
  });
}

Extents collapsed_extents(const collapse_plan& plan, std::span<const std::uint64_t> values, const Extents& extents) {
  return find_collapsed_extents(plan, values, extents).value();
}

}  // namespace lambent::detail
