// Lays a launch's items out in a GPU's tiles, and decides whether those pay. See detail/tiles.hpp.
#pragma once

#include "backends/backend.hpp"

#include <lambent/detail/tiles.hpp>

namespace lambent::detail {

class TileGrid {
 public:
  // `own_values` are the kernel's. `arrays` may be empty until they have their places.
  TileGrid(const gpu_tiles& tiles, std::span<const DeviceAddress> arrays, std::span<const std::uint64_t> own_values,
           const Extents& extents, ItemSlice items, const device_info& device, Scratch& scratch);

  ScratchVector<std::uint64_t> values;  // with the added ones
  Extents groups;

  // If so, the tiles are also right for any part of these items. `run_bytes` is an item's share of the run_array, or 0.
  bool pays(double run_bytes) const;

 private:
  void unflatten(ItemSlice items);
  std::int64_t choose_run() const;
  std::uint64_t& added(std::uint32_t which) { return values[own_count_ + which]; }

  const gpu_tiles& tiles_;
  const device_info& device_;
  std::size_t own_count_;
  std::int64_t items_;
  std::int64_t first_;
  std::array<std::int64_t, 3> ends_;
  std::optional<std::int64_t> loop_steps_;
  std::int64_t items_in_tile_ = 1;
  bool is_right_ = true;
};

// Their kernel counts in 32 bits.
bool suits_tensor_cores(const product_plan& plan, std::span<const std::uint64_t> values, const Extents& extents);

}  // namespace lambent::detail
