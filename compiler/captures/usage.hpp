// What a kernel does with each host region, and so how that region reaches the device.
//
// A container's elements become an array parameter. An object is split in two. Its slots, and the values that are only
// read at fixed places, go into a *private copy*, filled from parameters, which the optimiser then dissolves.
// What is written or indexed at run time is reached in a *device copy*: an array parameter with the object's own bytes.
#pragma once

#include "captures/points_to.hpp"
#include "ir/diagnostics.hpp"

namespace lambent::compiler {

struct RegionUsage {
  bool read = false;
  bool written = false;
  std::uint32_t comparisons = 0;  // detail::access_is_compared and access_is_measured
  bool copies_addresses = false;  // that keep the host's values
  // For objects:
  std::vector<AccessedBytes> writes;
  Span device_copy;
  std::vector<Span> private_copy;  // merged

  bool is_used() const { return read || written; }
};

struct Usage {
  std::vector<RegionUsage> regions;
  // Reads from objects with a device copy that must, or had better, go to the private copy.
  std::vector<std::pair<Access, llvm::SmallVector<AccessedBytes, 2>>> redirected;

  // Of pointers that hide in objects, with their targets. No private copy has them, as it may have other uses there.
  std::vector<std::pair<llvm::Instruction*, RegionId>> hidden_loads;

  bool tests_data_for_null = false;

  bool is_written(const AccessedBytes& accessed) const;
};

// With `pass_values` false, every plain value is left in a device copy: for captures beyond a device's parameter limit.
Usage find_usage(llvm::Function& entry, const PointsTo& points_to, bool pass_values, Diagnostics& diagnostics);

}  // namespace lambent::compiler
