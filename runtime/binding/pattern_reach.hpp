// What a kernel's access patterns say of the bytes that a launch reaches in each array.
#pragma once

#include "common/access_model.hpp"
#include "support/host_range.hpp"

namespace lambent::detail {

// In bytes from the array's first element. Either may be empty.
struct PatternReach {
  Bounds sure{0, -1};      // some item reaches each end
  Bounds possible{0, -1};  // none reaches beyond

  // Within the addresses that a program can have.
  static HostRange at(std::uintptr_t first, Bounds offsets);
};

std::vector<PatternReach> find_pattern_reach(const AccessModel& model, std::size_t arrays);

}  // namespace lambent::detail
