// The part of a kernel that computes the addresses in its arrays of unsure size: see detail/dry_run.hpp.
#pragma once

#include "captures/array_tags.hpp"
#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Takes a flattened kernel with tags, and leaves those only if it is checked. Notes in its interface what the dry run
// reads. The result has the same parameters, and is empty if no array needs it.
std::optional<Kernel> split_off_dry_run(Kernel& kernel, ArrayTags tags, PassRunner& passes,
                                        const Diagnostics& diagnostics);

}  // namespace lambent::compiler
