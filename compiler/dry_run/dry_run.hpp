// The part of a kernel that computes the addresses in its arrays of unsure size: see detail/dry_run.hpp.
#pragma once

#include "captures/array_tags.hpp"
#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Both are empty if no array needs one.
struct DryRuns {
  std::optional<Kernel> on_host;  // with the kernel's parameters
  std::optional<Kernel> probe;    // see probe.hpp
};

// Takes a flattened kernel with tags, and leaves those only if it is checked. Notes in its interface what the dry run
// reads.
DryRuns split_off_dry_run(Kernel& kernel, ArrayTags tags, PassRunner& passes, const Diagnostics& diagnostics);

}  // namespace lambent::compiler
