// Runs the part of a kernel that computes addresses: see detail/dry_run.hpp.
#pragma once

#include "backends/backend.hpp"
#include "support/host_range.hpp"

#include <optional>

namespace lambent::detail {

struct FoundSlot {
  const std::byte* slot;
  HostRange reached;
};

struct DryRunResult {
  std::vector<HostRange> arrays;               // by mark
  std::vector<std::vector<FoundSlot>> nested;  // likewise, each in the order of the slots
};

// `slots` are the kernel's parameters, with the host's addresses. All that it reads must be current on the host. Empty
// if an item has given up.
std::optional<DryRunResult> run_dry(const dry_run_plan& plan, std::span<const std::uint64_t> slots,
                                    const Extents& extents, ItemSlice items, const GroupLayout* groups,
                                    std::uint32_t sub_group_size);

}  // namespace lambent::detail
