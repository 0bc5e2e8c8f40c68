// Remembers what the footprints of the last few launches on an array have shown, since a solver repeats its launches
// and evaluating them takes longer than all the rest of one.
#pragma once

#include "binding/arguments.hpp"

#include <deque>
#include <optional>
#include <vector>

namespace lambent::detail {

class HaloNeeds {
 public:
  // Whether the kernel may read the array's halos.
  std::optional<bool> find(const KernelCall& call, const BoundArray& array) const;
  void add(const KernelCall& call, const BoundArray& array, bool may_read_halos);

 private:
  struct Answer {
    const array_path* path;
    std::array<std::int64_t, 3> sizes;
    std::size_t offset_in_buffer;
    // With the launch's values filled in. The path's address may be another kernel's after dlclose.
    std::vector<footprint_step> steps;
    bool may_read_halos;
  };

  std::deque<Answer> answers_;  // the newest first
};

}  // namespace lambent::detail
