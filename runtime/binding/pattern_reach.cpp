#include "binding/pattern_reach.hpp"

namespace lambent::detail {
namespace {

constexpr Wide beyond_all_addresses = Wide{1} << 63;
constexpr Bounds anywhere{-beyond_all_addresses, beyond_all_addresses};

void widen(Bounds& bounds, Bounds more) { bounds = bounds.empty() ? more : bounds.hull(more); }

std::optional<Bounds> exact_bytes(const AccessModel& model, const AccessShape& shape) {
  const std::optional<std::vector<Axis>> axes = model.exact_axes(shape);
  if (!axes) return std::nullopt;
  Bounds bytes{shape.start, shape.start + shape.pattern->size - 1};
  for (const Axis& axis : *axes) bytes = bytes + axis.span();
  return bytes;
}

}  // namespace

HostRange PatternReach::at(std::uintptr_t first, Bounds offsets) {
  const auto address = [&](Wide offset) {
    return static_cast<std::uintptr_t>(std::clamp<Wide>(first + offset, 1, beyond_all_addresses));
  };
  return offsets.empty() ? HostRange{} : HostRange{address(offsets.low), address(offsets.high + 1)};
}

std::vector<PatternReach> find_pattern_reach(const AccessModel& model, std::size_t arrays) {
  std::vector<PatternReach> reaches(arrays);
  if (model.shapes().empty()) {
    for (PatternReach& reach : reaches) reach.possible = anywhere;
  }
  for (const AccessShape& shape : model.shapes()) {
    if (shape.pattern->depth != 0 || shape.presence == Presence::never) continue;
    PatternReach& reach = reaches[shape.pattern->array];
    const std::optional<Bounds> exact = exact_bytes(model, shape);
    if (exact) widen(reach.sure, *exact);
    widen(reach.possible, exact ? *exact : shape.is_known ? shape.hull() : anywhere);
  }
  return reaches;
}

}  // namespace lambent::detail
