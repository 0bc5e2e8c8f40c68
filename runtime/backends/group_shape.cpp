#include "backends/group_shape.hpp"

namespace lambent::detail {
namespace {

constexpr std::int64_t smallest_shrunk_size = 64;

// A small launch gets smaller groups, so that it reaches every compute unit.
std::int64_t shrink(std::int64_t size, const Triple& threads, int compute_units) {
  const double total = static_cast<double>(threads[0]) * static_cast<double>(threads[1] * threads[2]);
  while (size > smallest_shrunk_size && total < static_cast<double>(size * compute_units)) {
    size = std::max(smallest_shrunk_size, round_down(size / 2, warp));
  }
  return size;
}

}  // namespace

Triple choose_group_shape(const Triple& threads, std::int64_t size, const device_info& device) {
  const Triple limit = {device.max_group_extent[2], device.max_group_extent[1], device.max_group_extent[0]};
  size = shrink(size > warp ? round_down(size, warp) : size, threads, device.compute_units);
  if (threads[1] * threads[2] == 1) return {std::min(size, limit[0]), 1, 1};

  // Narrow rows are taken whole, so that no lane idles. Wide ones give each warp a run of consecutive items.
  const bool narrow = threads[0] < 2 * warp;
  Triple group;
  group[0] = std::min({narrow ? threads[0] : warp, size, limit[0]});
  group[1] = std::min({threads[1], size / group[0], limit[1]});
  group[2] = std::min({threads[2], size / (group[0] * group[1]), limit[2]});
  if (!narrow) {
    // With few rows, x takes the threads that they leave.
    const std::int64_t room = std::min({size / (group[1] * group[2]), threads[0], limit[0]});
    group[0] = std::max(group[0], round_down(room, warp));
  }
  return group;
}

Triple exact_group_shape(const Triple& threads, std::int64_t size, const device_info& device) {
  Triple group;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t most = std::min<std::int64_t>({size, threads[axis], device.max_group_extent[2 - axis]});
    const std::int64_t step = axis == 0 && most >= warp && threads[0] % warp == 0 ? warp : 1;
    for (group[axis] = round_down(most, step); threads[axis] % group[axis] != 0;) group[axis] -= step;
    size /= group[axis];
  }
  return group;
}

}  // namespace lambent::detail
