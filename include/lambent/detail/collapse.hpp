// An item's own loop over a row may be a further dimension of the range in all but name, as OpenMP's `collapse` would
// make it. This is what a launch needs to know of the variants that run so. Their items have the user's indices, and
// then one for each such loop, which counts its iterations from 0.
#pragma once

#include <lambent/detail/descriptor.hpp>

namespace lambent::detail {

struct collapse_plan {
  table<footprint_step> numbers;
  // For each added dimension, the step of those that bounds its last index. A larger extent would be wrong.
  table<std::int64_t> last_indices;
  // As in kernel_descriptor, for the proof that an item's iterations do not meet.
  table<footprint_step> pattern_steps;
  table<access_guard> guards;
  table<access_pattern> patterns;
  std::uint64_t pattern_values;
  std::uint64_t* findings;
};

inline std::uint32_t dimensions_of(const kernel_descriptor& descriptor, const kernel_variant& variant) {
  return descriptor.dimensions + (variant.collapses() ? descriptor.collapse->last_indices.count : 0);
}

}  // namespace lambent::detail
