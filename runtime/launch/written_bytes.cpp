#include "launch/written_bytes.hpp"

namespace lambent::detail {

std::optional<ScratchVector<ByteGrid>> written_bytes(const KernelCall& call, const BoundArray& array, ItemSlice items,
                                                     Scratch& scratch) {
  if (array.overwritten_bytes == 0) return std::nullopt;
  const auto bytes_of = [&](ItemSlice rows) { return call.extents.items_in(rows) * array.path->overwritten_per_item; };
  auto grids = scratch.vector<ByteGrid>(1);
  grids.push_back({array.range.begin + bytes_of({0, items.begin}), static_cast<std::size_t>(bytes_of(items))});
  return grids;
}

std::size_t store_unit(const KernelCall&, const BoundArray&) { return 1; }

}  // namespace lambent::detail
