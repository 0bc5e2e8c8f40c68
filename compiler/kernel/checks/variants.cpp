#include "kernel/checks/variants.hpp"

#include "kernel/array_footprints.hpp"
#include "kernel/checks/watch.hpp"
#include "kernel/item_memory.hpp"
#include "kernel/optimize.hpp"
#include "kernel/parameters.hpp"

#include <lambent/detail/builtins.hpp>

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
  if (any_of(interface.arrays,
             [](const ArrayParameter& each) { return (each.read || each.written) && each.footprint.empty(); }))
    return std::nullopt;
  if (std::optional<Kernel> disjoint = specialize_for_disjoint_arrays(proven, passes)) return disjoint;
  return proven;
}

}  // namespace

void add_checks(Kernel& kernel, ArrayTags& tags, PassRunner& passes, const Diagnostics& diagnostics) {
  passes.run(*kernel.item, "sroa<modify-cfg>,early-cse,sroa<modify-cfg>,early-cse,adce");
  removeUnreachableBlocks(*kernel.item);
  CheckedSites sites(kernel.interface, diagnostics);
  add_watch_calls(*kernel.item, check_bounds(kernel, tags, sites), sites);
  passes.run(*kernel.item, "early-cse,adce");
}

Variants optimize_checked(Kernel& kernel, PassRunner& passes) {
  prune_parameters(kernel);
  Variants variants;
  if (kernel.interface.has_target(detail::for_cpu)) optimize(variants.watched.emplace(kernel.clone()), passes);
  remove_watch_calls(*kernel.item);
  variants.disjoint = specialize_for_arrays_in_bounds(kernel, passes);
  if (kernel.interface.only_targets) kernel.interface.checks->items = independence::by_design;
  optimize_with_checks(kernel, passes);
  return variants;
}

}  // namespace lambent::compiler
