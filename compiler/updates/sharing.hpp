// Makes the updates of a plain range count, wherever items may share their place.
#pragma once

#include "ir/pass_runner.hpp"
#include "updates/running_values.hpp"

namespace lambent::compiler {

// For a kernel that is flattened and not yet optimised. An update whose place seems to be each item's own stays as it
// is, and its array gets detail::access_updates_own_places. If there is one, the result is the kernel for launches in
// which that proves wrong.
std::optional<Kernel> share_updates(Kernel& kernel, PassRunner& passes, PlaceNamer name_of, Diagnostics& diagnostics);

// For an optimised kernel. Takes that flag from the arrays for which it is proved, and returns whether any still has
// it.
bool needs_proof_at_launch(Kernel& kernel);

}  // namespace lambent::compiler
