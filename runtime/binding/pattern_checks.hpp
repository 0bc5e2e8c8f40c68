// What a launch finds in its kernel's access patterns before anything runs.
#pragma once

#include "binding/arguments.hpp"
#include "common/access_model.hpp"

namespace lambent::detail {

struct PatternFindings {
  bool needs_fallback = false;        // items may share a place that the code takes for their own
  bool has_idle_access = false;       // a host array is not read or not written after all, with these values
  bool fills_written_arrays = false;  // the items together write every byte of each host array that they write
  bool leaves_views = false;          // on a device with its own memory, they surely reach beyond a span or the like
};

// Throws usage_error if items surely conflict, or on a device with its own memory surely reach beyond a container; or
// if their independence needs a proof, and has none.
PatternFindings check_patterns(const launch_request& request, const Arguments& arguments, const Extents& extents,
                               const GroupLayout* groups, const Device& device);

// Takes from each host array the kinds of access that no item makes.
void drop_idle_access(const AccessModel& model, std::span<BoundArray> arrays);

AccessModel model_of(const kernel_descriptor& descriptor, std::span<const std::uint64_t> values, const Extents& extents,
                     const GroupLayout* groups, ItemSlice items);

}  // namespace lambent::detail
