#include "optimize/variants.hpp"

#include "analysis/array_footprints.hpp"
#include "analysis/item_memory.hpp"
#include "captures/parameters.hpp"
#include "optimize/optimize.hpp"
#include "optimize/product_parts.hpp"

namespace lambent::compiler {

KernelForms optimize_plain(Kernel kernel, std::optional<Kernel> dry_run, PassRunner& passes) {
  std::vector<Kernel> parts = split_off_product(kernel, passes);
  optimize(kernel, passes);
  KernelForms forms{.general = std::move(kernel), .dry_run = std::move(dry_run), .product_parts = std::move(parts)};
  prune_parameters(forms);
  find_overwritten_arrays(forms.general);
  if (!forms.general.interface.groups) find_array_footprints(forms.general);
  if (forms.general.interface.only_targets) return forms;
  if (std::optional<Kernel> disjoint = specialize_for_disjoint_arrays(forms.general, passes))
    forms.faster.push_back({std::move(*disjoint), detail::if_arrays_are_disjoint});
  bool has_faster = !forms.faster.empty();
  if (std::optional<Kernel> aligned = specialize_for_aligned_arrays(has_faster ? forms.faster[0].kernel : forms.general,
                                                                    forms.general.interface, passes))
    forms.faster.insert(forms.faster.begin(), {std::move(*aligned), (has_faster ? forms.faster[0].guard : 0) |
                                                                        detail::if_packed_arrays_are_aligned});
  return forms;
}

}  // namespace lambent::compiler
