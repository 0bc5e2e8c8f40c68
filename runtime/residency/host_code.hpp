// Tells code that has the compiler's checks from foreign code.
#pragma once

namespace lambent::detail {

bool has_checks(const void* function);
bool returns_to_checks(const void* return_address);

// From LAMBENT_RESIDENT, which throws usage_error if it is misspelt.
bool keeps_arrays();
// Both of those, for an address that may be null.
bool may_keep_arrays_for(const void* return_address);

// For an exported function, before it makes its CallSite. Null within another call of the runtime, whose locks the
// checks could not take.
const void* outermost_caller(const void* return_address);

// Whether this is a signal handler that has interrupted foreign code, which may hold a lock that a driver needs.
bool has_interrupted_foreign_code();

}  // namespace lambent::detail
