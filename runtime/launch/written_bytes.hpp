// Exactly which bytes of an array a launch writes, where the compiler's record of its stores can tell.
#pragma once

#include "launch/arguments.hpp"

#include <array>
#include <optional>

namespace lambent::detail {

// Runs of `run` bytes that start at first + i0 * levels[0].stride + i1 * levels[1].stride + ..., for each i below its
// level's count. The strides are positive and ascend, and each exceeds the extent of all that lies below it, so the runs
// are apart and in order. With no levels it is one range.
struct ByteGrid {
  struct Level {
    std::size_t stride;
    std::size_t count;
  };
  static constexpr std::size_t most_levels = 4;

  std::uintptr_t first = 0;
  std::size_t run = 0;
  std::size_t depth = 0;
  std::array<Level, most_levels> levels = {};

  HostRange hull() const {
    std::size_t extent = run;
    for (std::size_t level = 0; level < depth; ++level) extent += levels[level].stride * (levels[level].count - 1);
    return {first, first + extent};
  }
};

// Grids, which may overlap, that together hold every byte of `array` that `items` write and no other. Empty if only the
// run can tell.
std::optional<ScratchVector<ByteGrid>> written_bytes(const KernelCall& call, const BoundArray& array, ItemSlice items,
                                                     Scratch& scratch);

// 1, 2, 4 or 8: every store of the kernel to `array` covers whole words of this size, aligned in the host's memory.
std::size_t store_unit(const KernelCall& call, const BoundArray& array);

}  // namespace lambent::detail
