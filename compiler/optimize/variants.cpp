#include "optimize/variants.hpp"

#include "analysis/array_footprints.hpp"
#include "analysis/item_memory.hpp"
#include "captures/parameters.hpp"
#include "optimize/optimize.hpp"

namespace lambent::compiler {

KernelForms optimize_plain(Kernel kernel, std::optional<Kernel> dry_run, PassRunner& passes) {
  optimize(kernel, passes);
  prune_parameters(kernel, dry_run);
  find_overwritten_arrays(kernel);
  if (!kernel.interface.groups) find_array_footprints(kernel);
  KernelForms forms{.general = std::move(kernel), .dry_run = std::move(dry_run)};
  if (forms.general.interface.only_targets) return forms;
  if (std::optional<Kernel> disjoint = specialize_for_disjoint_arrays(forms.general, passes))
    forms.faster.push_back({std::move(*disjoint), detail::if_arrays_are_disjoint});
  return forms;
}

}  // namespace lambent::compiler
