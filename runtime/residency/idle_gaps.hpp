// The last few stretches of memory in which checks have found nothing to do. A loop over one of the host's own arrays,
// which lies between two of the device's, then needs no search at each step.
#pragma once

#include "support/host_range.hpp"

#include <array>

namespace lambent::detail {

class IdleGaps {
 public:
  void clear() { count_ = 0; }
  void add(HostRange gap) { gaps_[count_++ % gaps_.size()] = gap; }

  // Empty if none holds it.
  HostRange around(HostRange access) const {
    const auto* end = gaps_.begin() + std::min(count_, gaps_.size());
    const auto* found = std::find_if(gaps_.begin(), end, [&](HostRange gap) { return gap.contains(access); });
    return found != end ? *found : HostRange{};
  }

 private:
  std::array<HostRange, 8> gaps_;
  std::size_t count_ = 0;  // of all that were added
};

}  // namespace lambent::detail
