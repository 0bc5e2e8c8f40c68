#include "checked/variants.hpp"

#include "analysis/array_footprints.hpp"
#include "analysis/item_memory.hpp"
#include "captures/parameters.hpp"
#include "checked/instrumentation.hpp"
#include "ir/builtins.hpp"
#include "optimize/optimize.hpp"

#include <lambent/detail/builtins.hpp>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::independence;

// Whether the items of a row use `array` only atomically, or each in a part of its own.
bool is_shared_safely(const Argument& array, const ItemMemory& memory) {
  auto is_atomic_or_elsewhere = [&](const SharedAccess& access) {
    return access.array != &array || access.is_atomic();
  };
  return all_of(memory.accesses(), is_atomic_or_elsewhere) ||
         stays_in_own_part(array, memory, [](const SharedAccess&) { return true; });
}

independence find_independence(const Kernel& kernel) {
  ItemMemory memory(kernel);
  if (any_of(memory.accesses(), [](const SharedAccess& access) { return !access.array; })) return independence::unknown;
  for (auto [number, array] : enumerate(kernel.interface.arrays))
    if (array.written && !is_shared_safely(*kernel.item->getArg(number), memory)) return independence::unknown;
  return independence::along_rows;
}

// Many checks prove needless only once the rest is optimised.
void optimize_with_checks(Kernel& kernel, PassRunner& passes) {
  optimize(kernel, passes);
  passes.run(*kernel.item, "constraint-elimination,simplifycfg,adce");
}

// Empty if no launch could use it.
std::optional<Kernel> specialize_for_arrays_in_bounds(Kernel& kernel, PassRunner& passes) {
  Interface& interface = kernel.interface;
  if (!interface.nested.empty() || (interface.only_targets && interface.groups)) return std::nullopt;
  Kernel proven = kernel.clone();
  assume_parameters_in_bounds(*proven.item);
  optimize_with_checks(proven, passes);
  find_array_footprints(proven);
  interface.arrays = proven.interface.arrays;
  if (!interface.groups) interface.checks->items = find_independence(proven);
  // Back ends take more care over the barriers of a kernel that can fault.
  if (proven.record()->use_empty()) proven.interface.faults.clear();
  if (any_of(interface.arrays, [](const ArrayParameter& each) {
        return (each.read || each.written) && each.footprint.empty() && each.kind != detail::array_kind::pointer;
      }))
    return std::nullopt;
  if (std::optional<Kernel> disjoint = specialize_for_disjoint_arrays(proven, passes)) return disjoint;
  return proven;
}

void add_checks(Kernel& kernel, ArrayTags& tags, PassRunner& passes, const Diagnostics& diagnostics) {
  passes.run(*kernel.item, "sroa<modify-cfg>,early-cse,sroa<modify-cfg>,early-cse,adce");
  removeUnreachableBlocks(*kernel.item);
  CheckedSites sites(kernel.interface, diagnostics);
  add_instrumentation(*kernel.item, check_bounds(kernel, tags, sites), sites);
  ArrayTags::remove_from(*kernel.item);
  passes.run(*kernel.item, "early-cse,adce");
}

}  // namespace

void name_unchecked_arrays(const Interface& interface, const Diagnostics& diagnostics) {
  SetVector<StringRef> names;
  auto add = [&](const ArrayParameter& array) {
    if (array.kind == detail::array_kind::pointer && (array.read || array.written)) names.insert(array.name);
  };
  for_each(interface.arrays, add);
  for (const NestedArray& nested : interface.nested) add(nested.array);
  if (!names.empty())
    diagnostics.inform(
        "--check cannot test the indices into '" + join(names, "', '") +
        "', since a pointer has no size; a std::span has one, and so has a class with lambent::array_traits");
}

KernelForms optimize_checked(Kernel kernel, std::optional<Kernel> dry_run, ArrayTags tags, PassRunner& passes,
                             const Diagnostics& diagnostics) {
  remove_product_marks(*kernel.item);
  add_checks(kernel, tags, passes, diagnostics);
  KernelForms forms{.general = std::move(kernel), .dry_run = std::move(dry_run)};
  prune_parameters(forms);
  Kernel& general = forms.general;
  if (general.interface.has_target(detail::for_cpu)) optimize(forms.instrumented.emplace(general.clone()), passes);
  remove_instrumentation(*general.item);
  if (std::optional<Kernel> proven = specialize_for_arrays_in_bounds(general, passes))
    forms.faster.push_back({std::move(*proven), detail::if_arrays_are_disjoint | detail::if_footprints_lie_inside});
  if (general.interface.only_targets) general.interface.checks->items = independence::by_design;
  optimize_with_checks(general, passes);
  return forms;
}

}  // namespace lambent::compiler
