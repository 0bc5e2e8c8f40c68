// How much to copy when the host misses some bytes. Each copy costs as much as a long stretch of bytes, so a walk gets
// growing stretches, and scattered misses soon get everything.
#pragma once

#include "support/arithmetic.hpp"
#include "support/host_range.hpp"

namespace lambent::detail {

class LookAhead {
 public:
  HostRange widen(HostRange missed, HostRange whole) {
    if (++misses_ > std::max(fewest_misses, whole.size() / bytes_per_copy)) return whole;
    std::size_t begin = round_down(missed.begin - whole.begin, block_bytes);
    std::size_t end = round_up(missed.end - whole.begin, block_bytes);
    const std::size_t reach = last_.size();
    if (end > last_.end && begin < last_.end + reach) end = std::max(end, begin + 2 * reach);
    if (begin < last_.begin && end + reach > last_.begin) begin = std::min(begin, end - std::min(end, 2 * reach));
    last_ = {begin, std::min(end, whole.size())};
    return last_in(whole);
  }

  HostRange last_in(HostRange whole) const { return {whole.begin + last_.begin, whole.begin + last_.end}; }

 private:
  static constexpr std::size_t block_bytes = 256;
  static constexpr std::size_t bytes_per_copy = std::size_t{256} << 10;
  static constexpr std::size_t fewest_misses = 64;

  HostRange last_;  // as offsets
  std::size_t misses_ = 0;
};

}  // namespace lambent::detail
