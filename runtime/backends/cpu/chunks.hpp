// Cuts a range into the boxes that the CPU's threads take. Vector and scalar maths may differ in the last bit, so the
// cuts depend on nothing but the launch and the number of threads, and results repeat from run to run.
#pragma once

#include "support/extents.hpp"

#include <lambent/detail/descriptor.hpp>

#include <array>
#include <cmath>
#include <cstdint>

namespace lambent::detail {

struct Box {
  std::array<std::int64_t, 3> begin;
  std::array<std::int64_t, 3> end;
};

class Chunks {
 public:
  // The range must not be empty. A range of groups has no vectors to keep whole.
  // If all items together make few `operations`, there are fewer chunks.
  Chunks(const Extents& extents, int threads, bool keep_vectors_whole = true, double operations = HUGE_VAL);
  // Of whole tiles, unless too few threads would have work then.
  Chunks(const Extents& extents, int threads, const cpu_tiles& tiles);

  std::int64_t count() const { return counts_[0] * counts_[1] * counts_[2]; }
  Box operator[](std::int64_t chunk) const;

 private:
  std::array<std::int64_t, 3> sizes_;
  std::array<std::int64_t, 3> steps_{1, 1, 1};
  std::array<std::int64_t, 3> counts_{1, 1, 1};
};

}  // namespace lambent::detail
