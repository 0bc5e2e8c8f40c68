// Chooses the work-groups in which an accelerator runs a plain range. All triples here have the fastest dimension
// first.
#pragma once

#include "backends/backend.hpp"
#include "support/arithmetic.hpp"

#include <lambent/device.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace lambent::detail {

using Triple = std::array<std::int64_t, 3>;

inline constexpr std::int64_t warp = 32;

// `size` is the kernel's preferred number of threads in a group, within its limit on this device.
Triple choose_group_shape(const Triple& threads, std::int64_t size, const device_info& device);

// For a kernel that cannot skip excess threads: a shape of up to `size` threads that divides every extent.
Triple exact_group_shape(const Triple& threads, std::int64_t size, const device_info& device);

// NVIDIA's limits on the groups in one launch.
inline constexpr Triple max_groups = {2'147'483'647, 65'535, 65'535};

// Calls launch(origin, groups) for boxes that together cover the threads. Each respects max_groups, and has no more
// than `most_threads` in any dimension.
void for_each_grid(const Triple& threads, const Triple& group, std::int64_t most_threads, auto&& launch) {
  Triple total, most, first;
  for (int axis = 0; axis < 3; ++axis) {
    total[axis] = threads[axis] == 1 ? 1 : divide_up(threads[axis], group[axis]);
    most[axis] =
        threads[axis] <= most_threads / 2 ? max_groups[axis] : std::min(max_groups[axis], most_threads / group[axis]);
  }
  for (first[2] = 0; first[2] < total[2]; first[2] += most[2]) {
    for (first[1] = 0; first[1] < total[1]; first[1] += most[1]) {
      for (first[0] = 0; first[0] < total[0]; first[0] += most[0]) {
        Triple origin, groups;
        for (int axis = 0; axis < 3; ++axis) {
          origin[axis] = first[axis] * group[axis];
          groups[axis] = std::min(total[axis] - first[axis], most[axis]);
        }
        first == Triple{} ? starting([&] { launch(origin, groups); }) : launch(origin, groups);
      }
    }
  }
}

}  // namespace lambent::detail
