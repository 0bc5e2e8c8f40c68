// Conflicts between the items of a plain range that no launch can avoid. They are sought in the kernel's patterns, with
// sample values and extents.
#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

namespace lambent::compiler {

// Whether neighbouring items update the same places, as in `a[i] += v; a[i + 1] += v`, though each seemed own.
bool neighbours_share_updates(const Interface& interface);

// Reports a read of what a neighbouring item writes, and an array in which all items keep their own values.
void report_certain_conflicts(const Interface& interface, Diagnostics& diagnostics);

}  // namespace lambent::compiler
