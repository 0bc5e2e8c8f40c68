#include "binding/groups.hpp"

#include "support/failure.hpp"

#include <lambent/local_array.hpp>

#include <fmt/ranges.h>

#include <atomic>

namespace lambent::detail {

GroupLayout check_groups(const launch_request& request, const Extents& global, const Device& device) {
  const group_request& asked = *request.groups;
  GroupLayout groups{check_extents({asked.extents, request.dimensions}, "group"), global};
  groups.count.items = 1;
  for (std::size_t dimension = 0; dimension < global.dimensions; ++dimension) {
    const std::int64_t size = groups.size.sizes[dimension];
    if (size == 0 || global.sizes[dimension] % size != 0) {
      fail<usage_error>(
          "the group extent {} does not divide the global extent {} on {}; round the global extent up, and let the "
          "extra items skip their work",
          groups.size.text(), global.text(), device.id);
    }
    if (asked.required != nullptr && asked.required[dimension] != size) {
      fail<usage_error>("the group extent is {}, but the body's item type fixes it at {}; make them agree",
                        groups.size.text(), fmt::join(asked.required, asked.required + global.dimensions, " x "));
    }
    const auto limit = static_cast<std::int64_t>(device.info.max_group_extent[3 - global.dimensions + dimension]);
    if (size > limit || groups.size.items > static_cast<std::int64_t>(device.info.max_group_size)) {
      fail<usage_error>("a group of {} is too large for {}, which takes up to {} items, within {}; use a smaller one",
                        groups.size.text(), device.id, device.info.max_group_size,
                        fmt::join(device.info.max_group_extent, " x "));
    }
    groups.count.sizes[dimension] /= size;
    groups.count.items *= groups.count.sizes[dimension];
  }
  return groups;
}

void check_local_memory(std::uint64_t bytes, const Device& device) {
  if (bytes <= device.info.local_memory_bytes) return;
  fail<usage_error>("the kernel needs {} bytes of local memory for each group, and {} has {}; use smaller tiles", bytes,
                    device.id, device.info.local_memory_bytes);
}

void check_kernel_limit(const Extents& group, const KernelFacts& kernel, const Device& device) {
  if (group.items <= kernel.max_group_size || kernel.may_take_larger_groups) return;
  fail<usage_error>(
      "a group of {} is too large for this kernel on {}, where its variables or launch bounds allow {} items; use a "
      "smaller group, or fix its extent in the item's type",
      group.text(), device.id, kernel.max_group_size);
}

local_handle create_local_array(extent count, std::size_t element_size, std::size_t alignment,
                                std::source_location where) {
  const CallSite site(where);
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(check_extents({&count, 1}, "local array").items, element_size, &bytes) ||
      bytes >> 31 != 0) {
    fail<usage_error>("a local array of {} elements is larger than any device's local memory", count.value);
  }
  static std::atomic<std::uintptr_t> created = 0;
  return {reinterpret_cast<void*>(++created), bytes, alignment};
}

}  // namespace lambent::detail
