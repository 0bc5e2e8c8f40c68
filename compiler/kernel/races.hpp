#pragma once

#include "kernel/usage.hpp"

namespace lambent::compiler {

// Reports a place that every item both reads and writes without an atomic, as in `sum += x[i]` or a shared generator.
// Writing alone (`found = true`) passes, and so does code that a test such as `i == 0` leaves to one item.
void report_races(llvm::Function& entry, const PointsTo& points_to, const Usage& usage, Diagnostics& diagnostics);

}  // namespace lambent::compiler
