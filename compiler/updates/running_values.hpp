#pragma once

#include "ir/diagnostics.hpp"
#include "ir/layout.hpp"
#include "updates/recognition.hpp"

namespace lambent::compiler {

// What the user calls some bytes of an array parameter. They are empty if unknown.
using PlaceNamer = llvm::function_ref<std::string(unsigned array, std::optional<Span> bytes)>;

// Reports a place that every item both reads and writes, unless `updates` has it: a running total that is used, mixed
// operations, or a shared generator. Writing alone (`found = true`) passes, and so does code that a test such as
// `i == 0` leaves to one item.
void report_running_values(Places& places, llvm::ArrayRef<PlaceUpdate> updates, PlaceNamer name_of,
                           Diagnostics& diagnostics);

}  // namespace lambent::compiler
