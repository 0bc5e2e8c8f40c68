// Containers inside the elements of other containers. On the device their pointers are offsets into one arena (see
// detail::nested_path), so the kernel adds the arena's address wherever it reads one.
#pragma once

#include "captures/array_tags.hpp"
#include "captures/parameters.hpp"
#include "ir/diagnostics.hpp"

namespace lambent::compiler {

struct NestedPointer {
  std::int64_t offset;  // within what is read

  // For tags. `container` is null if it may be one of several kinds.
  const Shape* container = nullptr;
  std::int64_t position = 0;  // of this pointer in the container
  KnownArray array = {};
  llvm::SmallVector<RegionId, 1> targets = {};
};

struct NestedRead {
  Access access;
  llvm::SmallVector<NestedPointer, 1> pointers;
};

// Reports a read that could yield an offset at one time and something else at another.
std::vector<NestedRead> find_nested_reads(llvm::Function& entry, const PointsTo& points_to, const Usage& usage,
                                          Diagnostics& diagnostics);

// Nested arrays that one read may yield get one mark.
void rebase_nested_reads(llvm::ArrayRef<NestedRead> reads, Kernel& kernel, const ParameterPlan& plan, bool keeps_null,
                         ArrayTags* tags);

}  // namespace lambent::compiler
