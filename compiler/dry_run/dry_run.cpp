#include "dry_run/dry_run.hpp"

#include "checked/bounds.hpp"
#include "dry_run/probe.hpp"
#include "dry_run/reaches.hpp"
#include "dry_run/slice.hpp"
#include "ir/builtins.hpp"
#include "ir/dump.hpp"

#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {

DryRuns split_off_dry_run(Kernel& kernel, ArrayTags tags, PassRunner& passes, const Diagnostics& diagnostics) {
  if (!kernel.interface.dry_run) return {};
  Kernel dry_run = kernel.clone();
  if (!kernel.interface.checks) ArrayTags::remove_from(*kernel.item);
  remove_product_marks(*dry_run.item);
  if (choose_portable_code(*dry_run.item)) passes.run(*dry_run.item, "sccp,simplifycfg");

  passes.run(*dry_run.item, "sroa<modify-cfg>,early-cse,sroa<modify-cfg>,early-cse,instsimplify,adce");
  llvm::removeUnreachableBlocks(*dry_run.item);
  mark_reaches(*dry_run.item, tags);
  // It must stop where the kernel would, and not follow a bad index.
  if (dry_run.interface.checks) {
    CheckedSites sites(dry_run.interface, diagnostics);
    check_bounds(dry_run, tags, sites);
  }
  keep_only_reaches(dry_run, tags, kernel.interface, passes);
  std::optional<Kernel> probe = make_probe(dry_run, kernel.interface);
  lower_reaches(*dry_run.item);
  dump("the dry run", *dry_run.module);
  return {std::move(dry_run), std::move(probe)};
}

}  // namespace lambent::compiler
