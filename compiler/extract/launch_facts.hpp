#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

namespace lambent::compiler {

// Of the user's launches of a kernel. One whose count is not written as a constant stands as the largest number.
struct LiteralCounts {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = UINT64_MAX;
};

LiteralCounts find_literal_counts(const llvm::Function& entry);

// Fills in all of a freshly extracted kernel's interface but its parameters, and takes the calls that say so out of its
// code. `entry` is the host's.
void describe_launch(Kernel& kernel, LiteralCounts counts, const CaptureTree& tree, Diagnostics& diagnostics);

}  // namespace lambent::compiler
