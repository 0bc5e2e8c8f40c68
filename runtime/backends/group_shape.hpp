// Chooses the work-groups in which an accelerator runs a plain range. All triples here have the fastest dimension
// first.
#pragma once

#include "support/arithmetic.hpp"

#include <lambent/device.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace lambent::detail {

using Triple = std::array<std::int64_t, 3>;

// `size` is the kernel's preferred number of threads in a group, within its limit on this device.
Triple choose_group_shape(const Triple& threads, std::int64_t size, const device_info& device);

// For a kernel that cannot skip excess threads: a shape of up to `size` threads that divides every extent.
Triple exact_group_shape(const Triple& threads, std::int64_t size, const device_info& device);

// NVIDIA's limits on the groups in one launch, which no other vendor's are below.
inline constexpr Triple max_groups = {2'147'483'647, 65'535, 65'535};

// Calls launch(origin, groups) for boxes that respect max_groups and together cover the threads.
void for_each_grid(const Triple& threads, const Triple& group, auto&& launch) {
  Triple total, first;
  for (int axis = 0; axis < 3; ++axis) total[axis] = threads[axis] == 1 ? 1 : divide_up(threads[axis], group[axis]);
  for (first[2] = 0; first[2] < total[2]; first[2] += max_groups[2]) {
    for (first[1] = 0; first[1] < total[1]; first[1] += max_groups[1]) {
      for (first[0] = 0; first[0] < total[0]; first[0] += max_groups[0]) {
        Triple origin, groups;
        for (int axis = 0; axis < 3; ++axis) {
          origin[axis] = first[axis] * group[axis];
          groups[axis] = std::min(total[axis] - first[axis], max_groups[axis]);
        }
        launch(origin, groups);
      }
    }
  }
}

}  // namespace lambent::detail
