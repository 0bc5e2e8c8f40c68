#include "binding/checked_launch.hpp"

#include "addresses/footprint.hpp"
#include "support/environment.hpp"

namespace lambent::detail {
namespace {

bool wants_races() {
  static constexpr std::string_view choices[] = {"all", "bounds"};
  static const bool wanted = choose("LAMBENT_CHECK", environment_word("LAMBENT_CHECK").value_or("all"), choices) == 0;
  return wanted;
}

// Whether each row writes only beyond the rows before it.
bool rows_write_apart(const Arguments& arguments, const Extents& extents, ItemSlice slice) {
  if (extents.dimensions != 2) return extents.dimensions == 1;
  return std::ranges::all_of(arguments.arrays, [&](const BoundArray& array) {
    std::uintptr_t taken = 0;
    for (std::int64_t row = slice.begin; array.written() && row < slice.end; ++row) {
      const HostRange part = touched_part(*array.path, array.first, array.range, arguments.values,
                                          {{row, 0, 0}, {row + 1, extents.sizes[1], 1}});
      if (part.empty()) continue;
      if (part.begin < taken) return false;
      taken = part.end;
    }
    return true;
  });
}

}  // namespace

bool footprints_lie_inside(const Arguments& arguments, const Extents& extents, ItemSlice slice,
                           const GroupLayout* groups) {
  ItemBox items = ItemBox::of(extents, slice);
  if (groups != nullptr)
    std::ranges::copy(groups->size.used(), std::ranges::copy(groups->count.used(), items.end.begin()).out);
  return std::ranges::all_of(arguments.arrays, [&](const BoundArray& array) {
    return array.path->access == 0 || array.path->kind == array_kind::pointer ||
           stays_within(*array.path, array.range.size(), arguments.values, items);
  });
}

Instrumentation choose_instrumentation(const check_plan& plan, const Arguments& arguments, const Extents& extents,
                                       ItemSlice slice, bool is_disjoint, const Device& device) {
  const bool looks_for_races = wants_races() && plan.items != independence::by_design;
  const bool is_host = device.backend == backend::host;
  if (plan.instrumented == nullptr || (!is_host && device.backend != backend::cpu)) return Instrumentation::none;
  const bool is_race_free =
      plan.items == independence::along_rows && is_disjoint && rows_write_apart(arguments, extents, slice);
  if (!looks_for_races || is_race_free) return is_host ? Instrumentation::barriers : Instrumentation::none;
  return is_disjoint && arguments.nested.empty() ? Instrumentation::written_arrays : Instrumentation::all_arrays;
}

}  // namespace lambent::detail
