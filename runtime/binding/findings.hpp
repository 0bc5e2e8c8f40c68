// A kernel remembers what it has found for its recent arguments, so a repeated launch pays only for a hash of them.
#pragma once

#include <lambent/detail/descriptor.hpp>

#include <algorithm>
#include <atomic>
#include <span>

namespace lambent::detail {

class Fingerprint {
 public:
  // Findings are stored in these bits of the hash.
  static constexpr std::uint64_t finding_bits = 15;

  void add(std::uint64_t word) {
    // The finaliser of SplitMix64.
    state_ += word + 0x9e3779b97f4a7c15;
    state_ = (state_ ^ state_ >> 30) * 0xbf58476d1ce4e5b9;
    state_ = (state_ ^ state_ >> 27) * 0x94d049bb133111eb;
    state_ ^= state_ >> 31;
  }

  // `used` is as kernel_descriptor::pattern_values.
  void add_values(std::span<const std::uint64_t> values, std::uint64_t used) {
    for (std::size_t value = 0; value < values.size(); ++value) {
      if ((used >> std::min<std::size_t>(value, 63) & 1) != 0) add(values[value]);
    }
  }

  // Those that are kept for these arguments, or else what `find` returns, for which the oldest make way.
  std::uint64_t findings(std::uint64_t* first_kept, auto&& find) const {
    const std::span kept(first_kept, findings_kept);
    const std::uint64_t key = state_ & ~finding_bits;
    for (std::uint64_t& word : kept) {
      const std::uint64_t old = std::atomic_ref(word).load(std::memory_order_relaxed);
      if (old != 0 && (old & ~finding_bits) == key) return old & finding_bits;
    }
    const std::uint64_t found = find();
    std::uint64_t moved = key | found;
    for (std::uint64_t& word : kept) moved = std::atomic_ref(word).exchange(moved, std::memory_order_relaxed);
    return found;
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace lambent::detail
