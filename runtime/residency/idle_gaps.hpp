// The last few stretches of memory in which a table's checks have found nothing to do. A loop over one of the host's
// own arrays, which lies between two of the device's, then needs no search at each step.
#pragma once

#include "support/host_range.hpp"

#include <lambent/detail/residency.hpp>

#include <array>

namespace lambent::detail {

class IdleGaps {
 public:
  void clear() { count_ = streak_ = 0; }
  void add(HostRange gap) { gaps_[count_++ % gaps_.size()] = gap; }

  // Whether the access lies in one. Once many in a row have, `watched` becomes all addresses but that one's, so that
  // they do not come to the runtime. It is `usual` again at the first that lies elsewhere.
  bool hold(HostRange access, watched_addresses& watched, watched_addresses usual) {
    if (streak_ != 0 && gaps_[last_].contains(access)) {
      const HostRange gap = gaps_[last_];
      if (++streak_ == long_streak && gap.size() > short_access_bytes)
        watched = {.count = gap.begin - (gap.end - short_access_bytes), .first = gap.end - short_access_bytes};
      return true;
    }
    watched = usual;
    const auto* end = gaps_.cbegin() + std::min(count_, gaps_.size());
    const auto* found = std::find_if(gaps_.cbegin(), end, [&](HostRange gap) { return gap.contains(access); });
    last_ = found - gaps_.cbegin();
    streak_ = found != end ? 1 : 0;
    return found != end;
  }

 private:
  static constexpr std::size_t long_streak = 256;

  std::array<HostRange, 8> gaps_;
  std::size_t count_ = 0;  // of all that were added
  std::size_t last_ = 0, streak_ = 0;
};

}  // namespace lambent::detail
