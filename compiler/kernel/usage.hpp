// What a kernel does with each host region, and so how that region reaches the device.
//
// A container's elements become an array parameter. An object is split in two. Its slots, and the values that are only
// read at fixed places, go into a *shadow*: a private copy, filled from parameters, which the optimiser then dissolves.
// What is written or indexed at run time is reached in a *mirror*: an array parameter with the object's own bytes.
#pragma once

#include "kernel/diagnostics.hpp"
#include "kernel/points_to.hpp"

namespace lambent::compiler {

struct RegionUsage {
  bool read = false;
  bool written = false;
  std::uint32_t comparisons = 0;  // detail::access_is_compared and access_is_measured
  // For objects:
  std::vector<Footprint> writes;
  Span mirror;
  std::vector<Span> shadow;  // merged

  bool is_used() const { return read || written; }
};

struct Usage {
  std::vector<RegionUsage> regions;
  // Reads from objects with a mirror that must, or had better, go to the shadow.
  std::vector<std::pair<Access, llvm::SmallVector<Footprint, 2>>> redirected;

  bool tests_data_for_null = false;

  bool is_written(const Footprint& footprint) const;
};

// With `pass_values` false, every plain value is left in a mirror: for captures beyond a device's parameter limit.
Usage find_usage(llvm::Function& entry, const PointsTo& points_to, bool pass_values, Diagnostics& diagnostics);

}  // namespace lambent::compiler
