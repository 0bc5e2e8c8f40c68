// Containers inside the elements of other containers. On the device their pointers are offsets into one arena (see
// detail::nested_path), so the kernel adds the arena's address wherever it reads one.
#pragma once

#include "kernel/diagnostics.hpp"
#include "kernel/usage.hpp"

namespace lambent::compiler {

struct NestedRead {
  Access access;
  llvm::SmallVector<std::int64_t, 2> pointers;  // their offsets within what it reads
};

// Reports a read that could yield an offset at one time and something else at another.
std::vector<NestedRead> find_nested_reads(llvm::Function& entry, const PointsTo& points_to, const Usage& usage,
                                          Diagnostics& diagnostics);

void rebase_nested_reads(llvm::ArrayRef<NestedRead> reads, llvm::Value* arena, bool keeps_null);

}  // namespace lambent::compiler
