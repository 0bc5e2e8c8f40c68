// Exactly which bytes of its host arrays a launch writes, where the kernel's access patterns can tell.
#pragma once

#include "common/access_model.hpp"
#include "transfer/selection.hpp"

#include <vector>

namespace lambent::detail {

// Runs of `run` bytes that start at first + i0 * levels[0].stride + i1 * levels[1].stride + ..., for each i below its
// level's count. Each stride exceeds the extent of all that lies below it, so the runs are apart and in order.
struct ByteGrid {
  struct Level {
    std::size_t stride;
    std::size_t count;

    auto operator<=>(const Level&) const = default;
  };

  std::uintptr_t first = 0;
  std::size_t run = 0;
  std::vector<Level> levels = {};

  bool operator==(const ByteGrid&) const = default;
  // Of one run and the first `depth` levels.
  std::size_t extent(std::size_t depth) const;
  HostRange hull() const { return {first, first + extent(levels.size())}; }
};

// They may overlap.
class WrittenBytes final : public Selection {
 public:
  // For the array that starts at `first`. Returns false if only the run can tell.
  bool add(const AccessModel& model, std::uint32_t array, std::uintptr_t first);
  // Comes after that. Returns false if the runs are so short that it would be faster to compare all bytes.
  bool join_runs();

  // The part of `range` outside which nothing is written.
  HostRange narrow(HostRange range) const;
  bool covers(HostRange range) const;
  bool touches(HostRange range) const;

  bool operator==(const WrittenBytes& other) const { return grids_ == other.grids_; }

  void deliver(HostRange part, const std::byte* arrived) const override;
  // Stores zeros to them.
  void clear(HostRange part) const;

 private:
  std::vector<ByteGrid> grids_;
};

}  // namespace lambent::detail
