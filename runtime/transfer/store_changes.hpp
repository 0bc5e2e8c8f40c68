// Stores to the bytes of host memory that a kernel has changed, and to no others.
#pragma once

#include "support/host_range.hpp"

namespace lambent::detail {

// With `in_words`, a change of one byte means that the kernel stored to all of its aligned 32-bit word. That is faster
// on processors without AVX-512.
void store_changes(HostRange to, const std::byte* before, const std::byte* after, bool in_words);
// `flips` is the exclusive or of those two, and a byte that has changed still has its old value in `to`.
void store_flips(HostRange to, const std::byte* flips, bool in_words);

}  // namespace lambent::detail
